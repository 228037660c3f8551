import unittest

from uploads import Folder, free_name


class UploadsTest(unittest.TestCase):
    def test_free(self):
        self.assertEqual(Folder().store("a.txt", b""), "a.txt")

    def test_clash(self):
        f = Folder()
        f.store("a.txt", b"")
        self.assertEqual(f.store("a.txt", b""), "a (2).txt")

    def test_letter_case(self):
        self.assertEqual(free_name("Plan.PDF", ["plan.pdf", "PLAN (2).pdf"]), "Plan (3).PDF")

    def test_first_gap(self):
        self.assertEqual(free_name("a", ["a", "a (3)"]), "a (2)")

    def test_counts_on(self):
        self.assertEqual(free_name("a (7).txt", ["a (7).txt"]), "a (8).txt")
        self.assertEqual(free_name("a (7).txt", ["a.txt"]), "a (7).txt")

    def test_not_a_counter(self):
        self.assertEqual(
            [free_name(n, [n]) for n in ("a(3).txt", "a (3) b.txt")],
            ["a(3) (2).txt", "a (3) b (2).txt"],
        )

    def test_extensions(self):
        self.assertEqual(
            [free_name(n, [n]) for n in ("a.TAR.gz", "a.tar.xz", "a.b.gz", ".env", ".env.local")],
            ["a (2).TAR.gz", "a (2).tar.xz", "a.b (2).gz", ".env (2)", ".env (2).local"],
        )

    def test_iterator(self):
        self.assertEqual(free_name("a", iter(["a (2)", "a"])), "a (3)")
