import unittest

from piperun.graph import Job
from piperun.run import Run


class RunTest(unittest.TestCase):
    def test_needs(self):
        run = Run([Job("a"), Job("b", ("a",))], 2)
        self.assertEqual(run.tick(0), [("start", "a", 1)])
        run.report("a", 1, True, 1)
        self.assertEqual(run.tick(1), [("start", "b", 1)])

    def test_retry(self):
        run = Run([Job("a", retries=1)], 1)
        run.tick(0)
        run.report("a", 1, False, 1)
        self.assertEqual(run.tick(1), [("start", "a", 2)])
