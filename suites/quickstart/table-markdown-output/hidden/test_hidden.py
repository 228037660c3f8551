import unittest

from gridtext import Table


class TableTest(unittest.TestCase):
    def test_column(self):
        self.assertEqual(Table(["a"], [[1], [2]]).column("a"), [1, 2])

    def test_wrong_width(self):
        with self.assertRaises(ValueError):
            Table(["a"], [[1, 2]])

    def test_repeated_header(self):
        with self.assertRaises(ValueError):
            Table(["a", "a"])

    def test_sort(self):
        self.assertEqual(Table(["a"], [[None], [2], [1]]).sorted_by("a").column("a"), [1, 2, None])

    def test_select(self):
        self.assertEqual(Table(["a", "b"], [[1, 2]]).select("b").rows, [[2]])

    def test_where(self):
        self.assertEqual(Table(["a"], [[1], [2]]).where("a", 2).rows, [[2]])

    def test_numbers_align_right(self):
        self.assertEqual(Table(["qty"], [[1]]).text(), "qty\n  1")

    def test_booleans_align_left(self):
        self.assertEqual(Table(["paid"], [[False]]).text(), "paid\nno")

    def test_csv(self):
        self.assertEqual(Table(["a", "b"], [["x,y", 1.5]]).csv(), 'a,b\n"x,y",1.50\n')

    def test_markdown(self):
        self.assertEqual(
            Table(["a", "b"], [["x", 1]]).markdown(), "| a | b |\n| --- | ---: |\n| x | 1 |"
        )

    def test_no_rows(self):
        self.assertEqual(Table(["a"]).markdown(), "| a |\n| --- |")

    def test_escapes(self):
        t = Table(["a|b"], [["x\ny|z"]])
        self.assertEqual(t.markdown(), "| a\\|b |\n| --- |\n| x<br>y\\|z |")
        self.assertEqual(t.headers, ["a|b"])

    def test_cell_kinds(self):
        self.assertEqual(
            Table(["a", "b"], [[True, None], [False, 0.5]]).markdown(),
            "| a | b |\n| --- | ---: |\n| yes |  |\n| no | 0.50 |",
        )

    def test_digits_as_text(self):
        self.assertEqual(Table(["a"], [["12"]]).markdown(), "| a |\n| --- |\n| 12 |")
