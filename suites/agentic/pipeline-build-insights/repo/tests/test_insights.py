import unittest

from support import pipeline


class SimpleInsightsTest(unittest.TestCase):
    def test_path(self):
        from beltline import critical

        self.assertEqual(critical.path(pipeline(a={"needs": ["b"]}, b={}, c={})), ["b", "a"])

    def test_required(self):
        from beltline import impact

        self.assertEqual(
            impact.required(pipeline(a={"needs": ["b"]}, b={}, c={}), ["a"]), ["b", "a"]
        )
