import unittest

from releases import latest, sort_key


class VersionsTest(unittest.TestCase):
    def test_numeric(self):
        self.assertEqual(latest(["1.9.0", "v1.10.0"]), "v1.10.0")

    def test_nothing(self):
        self.assertIs(latest([]), None)

    def test_candidate_is_lower(self):
        self.assertIs(sort_key("1.2.0-rc.1") < sort_key("1.2.0"), True)
