import unittest

from beltline import durations
from beltline.errors import ConfigError


class DurationsTest(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(durations.parse("1h30m5s"), 5405)
        self.assertEqual(durations.parse(" 45S "), 45)
        self.assertEqual(durations.parse("0s"), 0)
        self.assertRaises(ConfigError, durations.parse, "")
        self.assertRaises(ConfigError, durations.parse, "5")
        self.assertRaises(ConfigError, durations.parse, "1s1h")
        self.assertRaises(ConfigError, durations.parse, "1m later")

    def test_show(self):
        self.assertEqual(durations.show(3605), "1h5s")
        self.assertEqual(durations.show(0), "0s")
        self.assertEqual(durations.show(90), "1m30s")
