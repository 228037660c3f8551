"""Filters such as: year >= 1990 and not any(copies: shelf ~ "b*" or order = null)

Strings are in double quotes, with backslash escaping the next character. Numbers have up to 15 digits.
"""

import re

from .schema import FIELDS, RELATIONS

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|-?[0-9]{1,15}|[a-z_]+|[<>!]=|\S', re.S)
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "~")


class FilterError(Exception):
    pass


class _Parser:
    def __init__(self, text):
        self.tokens = TOKEN.findall(text)[::-1]
        self.tables = ["books"]

    def take(self):
        if not self.tokens:
            raise FilterError("unexpected end")
        return self.tokens.pop()

    def accept(self, word):
        return self.tokens[-1:] == [word] and self.tokens.pop()

    def expect(self, word):
        if not self.accept(word):
            raise FilterError(f"expected {word}")

    def either(self):
        node = self.both()
        while self.accept("or"):
            node = ("or", node, self.both())
        return node

    def both(self):
        node = self.term()
        while self.accept("and"):
            node = ("and", node, self.term())
        return node

    def term(self):
        if self.accept("not"):
            return ("not", self.term())
        if self.accept("("):
            node = self.either()
            self.expect(")")
            return node
        if kind := self.accept("any") or self.accept("all"):
            self.expect("(")
            relation = self.take()
            if relation not in RELATIONS or RELATIONS[relation][0] not in self.tables:
                raise FilterError(f"no relation {relation} here")
            self.expect(":")
            self.tables.append(relation)
            inner = self.either()
            self.tables.pop()
            self.expect(")")
            return ("any", relation, inner) if kind == "any" else ("not", ("any", relation, ("not", inner)))
        left, sign = self.operand(), self.take()
        if sign == "not":
            self.expect("in")
            return ("not", self.members(left))
        if sign == "in":
            return self.members(left)
        if sign not in COMPARISONS:
            raise FilterError(f"unexpected {sign}")
        return (sign, left, self.operand())

    def members(self, left):
        self.expect("(")
        items = []
        while not self.accept(")"):
            if items:
                self.expect(",")
            items.append(self.operand())
        return ("in", left, items)

    def operand(self):
        word = self.take()
        if word == "null":
            return ("value", None)
        if word[0] == '"' and len(word) > 1:
            return ("value", re.sub(r"\\(.)", r"\1", word[1:-1], flags=re.S))
        if re.fullmatch(r"-?[0-9]+", word):
            return ("value", int(word))
        if not any(word in FIELDS[table] for table in self.tables):
            raise FilterError(f"no field {word} here")
        return ("field", word)


def parse(text):
    parser = _Parser(text)
    node = parser.either()
    if parser.tokens:
        raise FilterError(f"unexpected {parser.take()}")
    return node
