"""Filters such as: year >= 1990 and not any(copies: shelf ~ "b*" or order = null)

Strings are in double quotes, with backslash escaping the next character. Numbers have up to 15 digits.
"""

import re

TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|-?[0-9]{1,15}|[a-z_]+|[<>!]=|\S', re.S)
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=", "~")


class FilterError(Exception):
    pass


class _Parser:
    def __init__(self, text):
        self.tokens = TOKEN.findall(text)[::-1]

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
        if self.accept("any"):
            self.expect("(")
            relation = self.tokens.pop()
            self.expect(":")
            node = ("any", relation, self.either())
            self.expect(")")
            return node
        left, sign = self.operand(), self.tokens.pop()
        if sign not in COMPARISONS:
            raise FilterError(f"unexpected {sign}")
        return (sign, left, self.operand())

    def operand(self):
        word = self.tokens.pop()
        if word == "null":
            return ("value", None)
        if word[0] == '"':
            return ("value", re.sub(r"\\(.)", r"\1", word[1:-1], flags=re.S))
        if re.fullmatch(r"-?[0-9]+", word):
            return ("value", int(word))
        return ("field", word)


def parse(text):
    return _Parser(text).either()
