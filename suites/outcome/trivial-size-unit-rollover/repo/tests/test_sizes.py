import unittest

from disksize import growth, show


class SizesTest(unittest.TestCase):
    def test_bytes(self):
        self.assertEqual(show(1023), "1023 B")

    def test_growth(self):
        self.assertEqual(growth(0, 1536), "+1.5 KiB")

    def test_rollover(self):
        self.assertEqual(show(1048575), "1.0 MiB")
