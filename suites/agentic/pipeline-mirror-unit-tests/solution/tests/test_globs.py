import unittest

from beltline import globs


class GlobsTest(unittest.TestCase):
    def test_matches(self):
        self.assertEqual(globs.matches("*.c", "a.c"), True)
        self.assertEqual(globs.matches("*.c", ".c"), True)
        self.assertEqual(globs.matches("*.c", "d/a.c"), False)
        self.assertEqual(globs.matches("*.c", "a.cc"), False)
        self.assertEqual(globs.matches("*.c", "abc"), False)
        self.assertEqual(globs.matches("a?b", "a/b"), False)
        self.assertEqual(globs.matches("a?b", "axb"), True)
        self.assertEqual(globs.matches("a?b", "ab"), False)
        self.assertEqual(globs.matches("**/a", "a"), True)
        self.assertEqual(globs.matches("**/a", "x/y/a"), True)

    def test_select(self):
        self.assertEqual(globs.select(["*", "!a"], ["c", "b", "a"]), ["b", "c"])
        self.assertEqual(globs.select(["!a", "*"], ["a"]), ["a"])
