import unittest

from support import pipeline

from beltline import planner


class SimpleWideTest(unittest.TestCase):
    def test_wide_job_waits(self):
        self.assertEqual(planner.plan(pipeline(a={}, b={"slots": 2}), 2)["b"], (60, 120))
