import operator
import re

from .syntax import parse

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def matches(text, book):
    """A book is a dict of its fields and "copies"; each copy is a dict of its fields and "loans"."""
    return _test(parse(text), book)


def _test(node, scope):
    kind = node[0]
    if kind == "not":
        return not _test(node[1], scope)
    if kind == "and":
        return _test(node[1], scope) and _test(node[2], scope)
    if kind == "or":
        return _test(node[1], scope) or _test(node[2], scope)
    if kind == "in":
        return any(_test(("=", node[1], item), scope) for item in node[2])
    if kind == "any":
        return any(_test(node[2], scope | row) for row in scope[node[1]])
    left, right = (scope[item] if form == "field" else item for form, item in node[1:])
    if kind in ("=", "!="):
        return (left == right) == (kind == "=")
    if left is None or type(left) is not type(right):
        return False
    if kind == "~":
        if not isinstance(left, str):
            return False
        pattern = ".*".join(map(re.escape, right.split("*")))
        return bool(re.fullmatch(pattern, left, re.I | re.A | re.S))
    return ORDERINGS[kind](left, right)
