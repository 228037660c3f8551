import unittest

from throttle import Limiter


def drained():
    now = [7]
    limiter = Limiter(4, 8, lambda: now[0])
    assert limiter.allow(4)
    return limiter, now


class BucketTest(unittest.TestCase):
    def test_empty(self):
        b, now = drained()
        self.assertIs(b.allow(), False)

    def test_refilled(self):
        b, now = drained()
        now[0] = 15
        self.assertIs(b.allow(4), True)

    def test_window_edge(self):
        b, now = drained()
        now[0] = 8
        self.assertIs(b.allow(), False)
