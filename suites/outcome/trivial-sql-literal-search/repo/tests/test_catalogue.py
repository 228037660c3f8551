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
