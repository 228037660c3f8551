import unittest

from thumbs import fit, variants


class ThumbsTest(unittest.TestCase):
    def test_default(self):
        self.assertEqual(fit(512, 256), (128, 64))

    def test_variants(self):
        self.assertEqual(variants(128, 64), {64: (64, 32), 256: (128, 64)})

    def test_new_name(self):
        self.assertEqual(fit(400, 200, max_edge=100), (100, 50))
