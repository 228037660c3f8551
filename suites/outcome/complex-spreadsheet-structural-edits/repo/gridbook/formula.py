import math
import operator
import re

CELL = r"\$?[A-Za-z]{1,3}\$?\d+"
TOKEN = re.compile(
    rf"""(?P<string>"(?:[^"]|"")*")
      |(?P<error>\#REF!)
      |(?P<call>[A-Za-z]\w*)\s*\(
      |(?P<ref>(?:(?:'(?:[^']|'')+'|\w+)!)?{CELL}(?::{CELL})?)(?!\w)
      |(?P<number>\d+(?:\.\d+)?(?:[eE]\d+)?)
      |(?P<name>[A-Za-z_]\w*)
      |(?P<sign>\S)""",
    re.X,
)
LEVELS = [{"+": operator.add, "-": operator.sub}, {"*": operator.mul, "/": operator.truediv}]
FUNCTIONS = {"SUM": sum, "MAX": max, "LOG10": lambda v: math.log10(v[0]), "LEN": lambda v: len(v[0])}


class RefError(Exception):
    pass


def evaluate(text, lookup):
    """Evaluate a formula without its '='. lookup(kind, text) gives a list of values."""
    tokens = [(m.lastgroup, m[m.lastgroup]) for m in TOKEN.finditer(text)][::-1]

    def atom():
        kind, word = tokens.pop()
        if kind == "error":
            raise RefError
        if kind in ("ref", "name"):
            return lookup(kind, word)
        if kind == "number":
            return [float(word)]
        if kind == "string":
            return [word[1:-1].replace('""', '"')]
        if word == "-":
            return [-atom()[0]]
        values = expression()
        while tokens.pop()[1] == ",":
            values += expression()
        return [FUNCTIONS[word.upper()](values)] if kind == "call" else values

    def expression(level=0):
        if level == len(LEVELS):
            return atom()
        left = expression(level + 1)
        while tokens and tokens[-1][1] in LEVELS[level]:
            left = [LEVELS[level][tokens.pop()[1]](left[0], expression(level + 1)[0])]
        return left

    return expression()[0]
