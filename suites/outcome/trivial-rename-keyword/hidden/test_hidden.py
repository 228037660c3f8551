import unittest

from thumbs import fit, variants


class ThumbsTest(unittest.TestCase):
    def test_default(self):
        self.assertEqual(fit(512, 256), (128, 64))

    def test_variants(self):
        self.assertEqual(variants(128, 64), {64: (64, 32), 256: (128, 64)})

    def test_new_name(self):
        self.assertEqual(fit(400, 200, max_edge=100), (100, 50))

    def test_old_name_warns_at_caller(self):
        with self.assertWarns(DeprecationWarning) as caught:
            result = fit(400, 200, size=100)
        self.assertEqual(result, (100, 50))
        self.assertEqual(caught.filename, __file__)

    def test_both_names(self):
        with self.assertRaises(TypeError):
            fit(400, 200, max_edge=128, size=100)

    def test_no_other_warnings(self):
        import warnings

        with warnings.catch_warnings(action="error"):
            result = fit(10, 5, 20, True), variants(128, 64)[64]
        self.assertEqual(result, ((20, 10), (64, 32)))
