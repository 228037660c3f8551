import operator
import random
import re
import sqlite3
import unittest

from shelfquery import evaluate, schema, syntax

TEXTS = [None, "", "7", "ab", "AB", "a%", "a_", "a*", "*", "a\\", "a^", "a?", "[a]b", "é", "É", 'i"t\'s']
NUMBERS = [None, 7, 0, -3, 12]
ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def compare(sign, a, b):
    if sign in ("=", "!="):
        return (a == b) == (sign == "=")
    if sign == "~":
        return type(a) is type(b) is str and bool(re.fullmatch(re.escape(b).replace(r"\*", ".*"), a, re.I | re.A))
    return a is not None and type(a) is type(b) and ORDER[sign](a, b)


def literal(value):
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return "null" if value is None else str(value)


class Hidden(unittest.TestCase):
    def setUp(self):
        from shelfquery.sql import to_sql

        self.to_sql, self.rng, self.books = to_sql, random.Random(11), {}
        pick = self.rng.choice
        self.db = sqlite3.connect(":memory:")
        self.addCleanup(self.db.close)
        self.db.executescript(schema.DDL)
        for id, title in enumerate(TEXTS):
            book = self.books[id] = {"title": title, "year": NUMBERS[id % 5], "shelf": pick(TEXTS), "copies": []}
            self.db.execute("INSERT INTO books VALUES (?, ?, ?, ?)", (id, title, book["year"], book["shelf"]))
            for _ in range(id % 3):
                copy = {"shelf": pick(TEXTS), "order": pick(NUMBERS)}
                row = self.db.execute("INSERT INTO copies VALUES (NULL, ?, ?, ?)", (id, *copy.values())).lastrowid
                copy["loans"] = [{"reader": pick(TEXTS), "year": pick(NUMBERS)} for _ in range(row % 3)]
                self.db.executemany("INSERT INTO loans VALUES (NULL, ?, ?, ?)", [(row, *x.values()) for x in copy["loans"]])
                book["copies"].append(copy)

    def check(self, text, test, in_memory=True):
        expected = [id for id, book in self.books.items() if test(book)]
        self.assertEqual([row[0] for row in self.db.execute(*self.to_sql(text))], expected, text)
        if in_memory:
            self.assertEqual([id for id, book in self.books.items() if evaluate.matches(text, book)], expected, text)

    def test_every_comparison_and_its_negation(self):
        for field in ("title", "year"):
            for sign in ("=", "!=", "<", ">=", "~"):
                for value in TEXTS + [7]:
                    self.check(f"{field} {sign} {literal(value)}", lambda b: compare(sign, b[field], value), False)
                    self.check(f"not {literal(value)} {sign} {field}", lambda b: not compare(sign, value, b[field]), False)

    def test_membership(self):
        self.check('year not in (7, "12")', lambda b: b["year"] != 7)
        self.check('title in ("ab", null, 7)', lambda b: b["title"] in ("ab", None))
        self.check("title not in () and not year in ()", lambda b: True)
        self.check("title = year", lambda b: b["title"] == b["year"])

    def test_scopes(self):
        self.check("all(copies: order > 0)", lambda b: all((c["order"] or 0) > 0 for c in b["copies"]))
        self.check("any(copies: any(loans: year = 7))", lambda b: any(x["year"] == 7 for c in b["copies"] for x in c["loans"]))
        self.check("any(copies: year = 7 and any(copies: order != 0))", lambda b: b["year"] == 7 and any(c["order"] != 0 for c in b["copies"]))

    def operand(self, fields):
        if self.rng.random() < 0.6:
            name = self.rng.choice(fields)
            return name, lambda s: s[name]
        value = self.rng.choice(TEXTS + NUMBERS)
        return literal(value), lambda s: value

    def filter(self, depth, fields, relations):
        pick = self.rng.choice
        kind = pick(["not", "and", "or", "any", "all", "any"] if depth else ["in", "sign", "sign"])
        if kind in ("any", "all"):
            name, fold = pick(relations), {"any": any, "all": all}[kind]
            text, f = self.filter(depth - 1, fields + ["order" if name == "copies" else "reader"], relations + ["loans"])
            return f"{kind}({name}: {text})", lambda s: fold(f(s | row) for row in s[name])
        (a, f), (b, g), (c, h) = (self.filter(depth - 1, fields, relations) if depth else self.operand(fields) for _ in range(3))
        sign = pick(["=", "!=", "~", *ORDER])
        return {
            "not": (f"not {a}", lambda s: not f(s)),
            "and": (f"({a} and {b})", lambda s: f(s) and g(s)),
            "or": (f"({a} or {b})", lambda s: f(s) or g(s)),
            "in": (f"{a} in ({b}, {c})", lambda s: f(s) in (g(s), h(s))),
            "sign": (f"{a} {sign} {b}", lambda s: compare(sign, f(s), g(s))),
        }[kind]

    def test_random_filters(self):
        for n in range(240):
            self.check(*self.filter(n % 4, ["title", "year", "shelf"], ["copies"]), in_memory=n % 3 == 0)

    def test_strings_are_parameters(self):
        self.assertNotIn("zebra", self.to_sql('title ~ "zebra*" or shelf in ("zebra") or "zebra" < title')[0])

    def test_errors(self):
        for text in [
            "", "year", "year =", "year = 1)", "year = 1 year = 2", 'title = "', "year in (1 2)", "year in (1,", "year not 1", "any(",
            "order = 1", "id = 1", "copies = 1", "any(loans: 1 = 1)", "all(books: 1 = 1)", "year in (nope)",
            "any(copies: reader = null)", "any(copies: 1 = 1) and order = 1", "nope in ()",
        ]:
            for function in (syntax.parse, self.to_sql):
                with self.subTest(text), self.assertRaises(syntax.FilterError):
                    function(text)
