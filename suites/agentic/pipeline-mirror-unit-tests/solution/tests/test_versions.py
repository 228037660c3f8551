import unittest

from beltline import versions
from beltline.errors import ConfigError


class VersionsTest(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(versions.parse("1.2.30"), (1, 2, 30))
        self.assertEqual(versions.parse("v1.2.3"), (1, 2, 3))
        self.assertRaises(ConfigError, versions.parse, "1.2")
        self.assertRaises(ConfigError, versions.parse, "1.2.3.4")

    def test_bump(self):
        self.assertEqual(versions.bump("v1.2.3", "major"), "2.0.0")
        self.assertEqual(versions.bump("1.2.3", "minor"), "1.3.0")
        self.assertEqual(versions.bump("1.2.3", "patch"), "1.2.4")
        self.assertRaises(ConfigError, versions.bump, "1.2.3", "tiny")

    def test_latest(self):
        self.assertEqual(versions.latest(["v1.9.0", "v1.10.0"]), "v1.10.0")
        self.assertEqual(versions.latest([]), None)
