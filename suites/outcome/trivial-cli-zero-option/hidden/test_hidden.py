import unittest

from backupcli import options


class OptionsTest(unittest.TestCase):
    def test_defaults(self):
        self.assertEqual(options([], {}), {"retries": 3, "suffix": ".bak", "verify": False})

    def test_flag_wins(self):
        self.assertEqual(options(["--retries", "1"], {"retries": 5})["retries"], 1)

    def test_zero_retries(self):
        self.assertEqual(options(["--retries", "0"], {})["retries"], 0)

    def test_zero_in_config(self):
        self.assertEqual(options([], {"retries": 0})["retries"], 0)

    def test_empty_suffix(self):
        self.assertEqual(options(["--suffix", ""], {"suffix": ".old"})["suffix"], "")

    def test_absent_switch_keeps_config(self):
        self.assertIs(options([], {"verify": True})["verify"], True)

    def test_switch_wins(self):
        self.assertIs(options(["--verify"], {"verify": False})["verify"], True)

    def test_unset_in_config(self):
        self.assertEqual(options([], {"retries": None})["retries"], 3)
