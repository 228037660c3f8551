import unittest

from billsplit import balances, split


class SplitTest(unittest.TestCase):
    def test_even(self):
        self.assertEqual(split(90, dict(a=1, b=2)), dict(a=30, b=60))

    def test_balances(self):
        self.assertEqual(balances([("a", 10, dict(a=1, b=1))]), dict(a=5, b=-5))

    def test_thirds(self):
        self.assertEqual(split(100, dict(a=1, b=1, c=1)), dict(a=34, b=33, c=33))

    def test_largest_fraction(self):
        self.assertEqual(
            list(split(10, dict(a=4, b=2, c=1)).items()), [("a", 6), ("b", 3), ("c", 1)]
        )
        self.assertEqual(list(split(10, dict(a=1, b=2)).items()), [("a", 3), ("b", 7)])

    def test_tie_by_position(self):
        self.assertEqual(split(1, dict(n=0, z=1, a=1)), dict(n=0, z=1, a=0))

    def test_refund(self):
        self.assertEqual(split(-100, dict(a=1, b=1, c=1)), dict(a=-34, b=-33, c=-33))

    def test_huge(self):
        self.assertEqual(
            split(3 * 10**30 + 2, dict(a=1, b=2)), dict(a=10**30 + 1, b=2 * 10**30 + 1)
        )

    def test_bad_weights(self):
        with self.assertRaises(ValueError):
            split(1, {})
        with self.assertRaises(ValueError):
            split(0, dict(a=0))
        with self.assertRaises(ValueError):
            split(1, dict(a=2, b=-1))
