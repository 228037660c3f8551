import unittest
from contextlib import closing

import catalogue


def found(names, text, **options):
    with closing(catalogue.create(names)) as db:
        return catalogue.search(db, text, **options)


class CatalogueTest(unittest.TestCase):
    def test_substring(self):
        self.assertEqual(found(["wood glue", "saw"], "glue"), ["wood glue"])

    def test_limit(self):
        self.assertEqual(found(["c", "b", "a"], "", limit=2), ["a", "b"])

    def test_percent(self):
        self.assertEqual(found(["100% wool", "1000 screws"], "100%"), ["100% wool"])

    def test_underscore(self):
        self.assertEqual(found(["a_b", "axb"], "a_b"), ["a_b"])

    def test_backslash(self):
        self.assertEqual(found(["a\\b", "ab"], "a\\b"), ["a\\b"])

    def test_punctuation(self):
        self.assertEqual(
            [found([f"a{c}b", "ab"], c) for c in "!^'*[/"], [[f"a{c}b"] for c in "!^'*[/"]
        )

    def test_letter_case(self):
        self.assertEqual(found(["Wood GLUE"], "wOOd glue"), ["Wood GLUE"])
