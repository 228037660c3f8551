import unittest

from relayconf.loader import load


class LoaderTest(unittest.TestCase):
    def test_cli_wins(self):
        self.assertEqual(load(["--retries", "7"], {"RELAY_RETRIES": "5"}).values["retries"], 7)

    def test_file(self):
        self.assertEqual(load(text='{"retries": 9}').values["retries"], 9)
