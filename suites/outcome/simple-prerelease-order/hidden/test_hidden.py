import unittest

from releases import latest, sort_key


class VersionsTest(unittest.TestCase):
    def test_numeric(self):
        self.assertEqual(latest(["1.9.0", "v1.10.0"]), "v1.10.0")

    def test_nothing(self):
        self.assertIs(latest([]), None)

    def test_candidate_is_lower(self):
        self.assertIs(sort_key("1.2.0-rc.1") < sort_key("1.2.0"), True)

    def test_order(self):
        wanted = ["2.0.0-" + p for p in "3 20 -1 1a RC dev dev.2 dev.10 dev.x dev-a".split()] + [
            "2.0.0"
        ]
        self.assertEqual(sorted(reversed(wanted), key=sort_key), wanted)

    def test_build_ignored(self):
        self.assertEqual(sort_key("1.0.0-a+b.1"), sort_key("v1.0.0-a"))

    def test_hyphen_in_build(self):
        self.assertEqual(latest(["1.0.0", "1.1.0+linux-arm"]), "1.1.0+linux-arm")

    def test_prereleases_skipped(self):
        self.assertIs(latest(["2.0.0-a"]), None)
        self.assertEqual(latest(["1.0.0", "2.0.0-a"], prerelease=True), "2.0.0-a")

    def test_too_short(self):
        with self.assertRaises(ValueError):
            sort_key("1.0")

    def test_empty_identifier(self):
        with self.assertRaises(ValueError):
            sort_key("1.0.0-")
        with self.assertRaises(ValueError):
            sort_key("1.0.0-a..b")
        with self.assertRaises(ValueError):
            sort_key("1.0.0+")

    def test_stray_characters(self):
        with self.assertRaises(ValueError):
            sort_key("1.0.0-a_b")
        with self.assertRaises(ValueError):
            sort_key("1.0.0\n")
