"""Conditions on variables."""

import operator
import re

from . import globs
from .errors import ConfigError

COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "matches": lambda text, pattern: globs.matches(pattern, text),
}


def holds(expression, values):
    tokens = ["", *reversed(re.findall(r"'[^']*'|\w+|[=!]=|\S", expression))]

    def take(token):
        return tokens[-1] == token and tokens.pop()

    def operand():
        token = tokens.pop()
        if len(token) > 1 and token[0] == "'":
            return token[1:-1]
        if re.fullmatch(r"\w+", token) and token not in ("and", "or", "not", "matches"):
            return values.get(token, "")
        raise ConfigError(f"unexpected {token or 'end'} in {expression!r}")

    def single():
        if take("not"):
            return not single()
        if take("("):
            result = either()
            if not take(")"):
                raise ConfigError(f"missing ) in {expression!r}")
            return result
        left = operand()
        return COMPARE[tokens.pop()](left, operand()) if tokens[-1] in COMPARE else bool(left)

    def both():
        result = single()
        while take("and"):
            result &= single()
        return result

    def either():
        result = both()
        while take("or"):
            result |= both()
        return result

    result = either()
    if tokens[-1]:
        raise ConfigError(f"unexpected {tokens[-1]} in {expression!r}")
    return result
