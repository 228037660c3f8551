import sqlite3
import unittest

from shelfquery import evaluate, schema


class FilterTest(unittest.TestCase):
    def test_in_memory(self):
        self.assertTrue(evaluate.matches('title ~ "du*" and year > 1960', {"title": "Dune", "year": 1965}))

    def test_sql(self):
        from shelfquery.sql import to_sql

        db = sqlite3.connect(":memory:")
        db.executescript(schema.DDL + "INSERT INTO books VALUES (1, 'Dune', 1965, 'a'), (2, 'Emma', 1815, 'a');")
        self.assertEqual(db.execute(*to_sql("year > 1960")).fetchall(), [(1,)])
