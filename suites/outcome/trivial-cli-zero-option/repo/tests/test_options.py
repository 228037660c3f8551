import unittest

from backupcli import options


class OptionsTest(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(options([], {}), {"retries": 3, "suffix": ".bak", "verify": False})

    def test_flag_wins(self):
        self.assertEqual(options(["--retries", "1"], {"retries": 5})["retries"], 1)

    def test_zero_retries(self):
        self.assertEqual(options(["--retries", "0"], {})["retries"], 0)
