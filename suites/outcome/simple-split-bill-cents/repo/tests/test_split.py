import unittest

from billsplit import balances, split


class SplitTest(unittest.TestCase):
    def test_even(self):
        self.assertEqual(split(90, dict(a=1, b=2)), dict(a=30, b=60))

    def test_balances(self):
        self.assertEqual(balances([("a", 10, dict(a=1, b=1))]), dict(a=5, b=-5))

    def test_thirds(self):
        self.assertEqual(split(100, dict(a=1, b=1, c=1)), dict(a=34, b=33, c=33))
