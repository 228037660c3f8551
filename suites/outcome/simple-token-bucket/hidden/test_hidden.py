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

    def test_fractions_add_up(self):
        b, now = drained()
        now[0] = 8
        self.assertIs(b.allow(), False)
        now[0] = 9
        self.assertIs(b.allow(), True)

    def test_capped(self):
        b, now = drained()
        now[0] = 999
        self.assertEqual([b.allow(4), b.allow()], [True, False])

    def test_refusal_is_free(self):
        b, now = drained()
        now[0] = 11
        self.assertEqual([b.allow(3), b.allow(2)], [False, True])

    def test_wait(self):
        b, now = drained()
        now[0] = 10
        self.assertEqual([b.wait(), b.wait(), b.wait(3)], [0, 0, 3])

    def test_bad_cost(self):
        b, now = drained()
        with self.assertRaises(ValueError):
            b.allow(0)
        with self.assertRaises(ValueError):
            b.allow(5)
        with self.assertRaises(ValueError):
            b.wait(-1)
        with self.assertRaises(ValueError):
            b.wait(5)

    def test_clock_steps_back(self):
        b, now = drained()
        now[0] = 11
        self.assertIs(b.allow(), True)
        now[0] = 0
        self.assertIs(b.allow(), True)
        now[0] = 11
        self.assertIs(b.allow(), False)
        now[0] = 13
        self.assertIs(b.allow(), True)
