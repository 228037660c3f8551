import unittest

from gridbook.workbook import Workbook

ODD = "Q1 '24!"


class Hidden(unittest.TestCase):
    def setUp(self):
        self.book = Workbook("Main", "Other", ODD)

    def fill(self, **cells):
        for cell, content in cells.items():
            self.book.set("Main", cell, content)

    def check(self, edit, pairs, home="Main"):
        for before, after in pairs.items():
            with self.subTest(before):
                self.setUp()
                self.book.set(home, "A1", "=" + before)
                getattr(self.book, edit[0])(*edit[1:])
                self.assertEqual(self.book.get(home, "A1"), "=" + after)

    def test_insert_rows(self):
        self.check(("insert", "Main", "row", 5, 2), {
            "B4 +  $b$5": "B4 +  $b$7", "SUM(B5:B9)": "SUM(B7:B11)", "SUM(B2:B5,B2:B4)": "SUM(B2:B7,B2:B4)",
            "SUM(B$9:c2)": "SUM(B$11:c2)", "MAIN!B9+Other!B9": "MAIN!B11+Other!B9",
        })

    def test_lookalikes_stay(self):
        text = 'LOG10(1E9)+LOG10 (2)+LEN("B9 ""B9"" x")+rate_B9+B9_total+total2024'
        self.check(("insert", "Main", "row", 2), {text + "+B9": text + "+B10"})

    def test_columns_past_z(self):
        self.check(("insert", "Main", "col", 3), {"y1+z1+$AZ$1+SUM(b2:ZZ3)": "Z1+AA1+$BA$1+SUM(b2:AAA3)"})
        self.check(("delete", "Main", "col", 2, 2), {"AB1+c1+SUM(E1:B2)": "Z1+#REF!+SUM(C1:B2)"})

    def test_delete_rows(self):
        self.check(("delete", "Main", "row", 4, 3), {
            "B3+B4+B6+B7": "B3+#REF!+#REF!+B4", "SUM(B2:B5)": "SUM(B2:B3)", "SUM(B5:B9)": "SUM(B4:B6)",
            "SUM(B2:B9)": "SUM(B2:B6)", "SUM(Main!B4:C6)": "SUM(#REF!)", "SUM(B6:B7)": "SUM(B4:B4)",
            "SUM($C9:B$5)": "SUM($C6:B$4)", "#REF!+B9": "#REF!+B6",
        })

    def test_other_sheets(self):
        self.check(("delete", ODD, "row", 2), {
            "'q1 ''24!'!A3+A3": "'q1 ''24!'!A2+A3", "'Q1 ''24!'!A2*2": "#REF!*2",
            "SUM('Q1 ''24!'!A1:A5)": "SUM('Q1 ''24!'!A1:A4)",
        }, home="Other")

    def test_contents_and_values(self):
        self.fill(A1=1, A2=2, A3=4, B1="=SUM(A1:A3)", C1="=A2", D1="=C1+1", E3="see A3")
        self.assertEqual([self.book.value("Main", c) for c in ("B1", "D1")], [7, 3])
        self.book.delete("main", "row", 2)
        self.assertEqual([self.book.value("Main", c) for c in ("B1", "D1", "E2")], [5, "#REF!", "see A3"])
        self.assertIsNone(self.book.get("Main", "A3"))

    def test_defined_names(self):
        self.fill(A1="=Rate*2", B2=5)
        self.book.define("Rate", "Main!$B$2")
        self.book.insert("Main", "col", 2)
        self.book.insert("Other", "row", 1)
        self.assertEqual((self.book.definition("rate"), self.book.value("Main", "A1")), ("Main!$C$2", 10))
        self.book.delete("Main", "row", 2)
        self.book.insert("Main", "row", 2)
        self.assertEqual((self.book.definition("rate"), self.book.value("Main", "A1")), ("#REF!", "#REF!"))

    def test_move_references(self):
        self.check(("move", "Main", "C4:B2", "C3"), {
            "$B$2+C4": "$C$3+D5", "D3+C5+E5": "#REF!+#REF!+E5", "SUM(C4:B2)": "SUM(D5:C3)",
            "SUM(B2:B9)": "SUM(B2:B9)", "SUM(C3:D3)": "SUM(#REF!)", "SUM(D3:E3)": "SUM(D3:E3)",
        })

    def test_overlapping_move(self):
        self.fill(A1=1, A2="=A1+C1", A4=9, C1=10, C2="=A2")
        self.book.value("Main", "A2")
        self.book.move("Main", "A1:A3", "A2")
        self.assertEqual([self.book.get("Main", f"A{r}") for r in range(1, 5)], [None, 1, "=A2+C1", None])
        self.book.move("Main", "A3", "A3")
        self.assertEqual(self.book.value("Main", "C2"), 11)

    def test_bad_arguments(self):
        self.fill(A1="=B2")
        for method in (self.book.insert, self.book.delete):
            for args in (("rows", 1), ("row", 0), ("col", 1, 0)):
                self.assertRaises(ValueError, method, "Main", *args)
            self.assertRaises(KeyError, method, "Nope", "row", 1)
        self.assertEqual(self.book.get("Main", "A1"), "=B2")

    def test_ranges_that_stick_out_stay(self):
        text = "SUM(B3:D4)+SUM(C2:D4)+SUM(E8:G8)+SUM(F7:F9)"
        self.check(("move", "Main", "C3:D4", "F8"), {text: text})

    def test_values_across_sheets(self):
        self.book.set(ODD, "B2", 7)
        self.fill(A1="='Q1 ''24!'!B2+1")
        self.book.move(ODD, "B2", "D9")
        self.assertEqual(self.book.value("Main", "A1"), 8)
