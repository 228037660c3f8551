import unittest

from disksize import growth, show


class SizesTest(unittest.TestCase):
    def test_bytes(self):
        self.assertEqual(show(1023), "1023 B")

    def test_growth(self):
        self.assertEqual(growth(0, 1536), "+1.5 KiB")

    def test_rollover(self):
        self.assertEqual(show(1048575), "1.0 MiB")

    def test_just_below(self):
        self.assertEqual(show(1048524), "1023.9 KiB")

    def test_just_above(self):
        self.assertEqual(show(1048525), "1.0 MiB")

    def test_larger_unit(self):
        self.assertEqual(show(2**40 - 1), "1.0 TiB")

    def test_negative(self):
        self.assertEqual(growth(1048575, 0), "-1.0 MiB")

    def test_last_unit(self):
        self.assertEqual(show(2**50), "1024.0 TiB")
