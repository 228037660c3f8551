import unittest

from gridbook.workbook import Workbook


class WorkbookTest(unittest.TestCase):
    def setUp(self):
        self.book = Workbook("Main")
        for cell, content in {"A1": 1, "A2": 2, "A3": "=SUM(A1:A2) * 2"}.items():
            self.book.set("Main", cell, content)

    def test_value(self):
        self.assertEqual(self.book.value("Main", "A3"), 6)

    def test_insert_row(self):
        self.book.insert("Main", "row", 2)
        self.assertEqual(self.book.get("Main", "A4"), "=SUM(A1:A3) * 2")
