"""Version ranges."""

import operator
import re

from . import versions
from .errors import ConfigError

COMPARE = {
    "": operator.eq,
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "!=": operator.ne,
}


def _term(text):
    if re.fullmatch(r"(\d+\.){0,2}\*", text):
        prefix = tuple(map(int, text.split(".")[:-1]))
        return lambda version: version[: len(prefix)] == prefix
    sign, rest = re.fullmatch(r"([<>!]=|[<>~^]?)(.*)", text).groups()
    bound = versions.parse(rest)
    if sign in COMPARE:
        return lambda version: COMPARE[sign](version, bound)
    fixed = 2 if sign == "~" else next((i for i, part in enumerate(bound, 1) if part), 3)
    return lambda version: version >= bound and version[:fixed] == bound[:fixed]


def best(spec, candidates):
    choices = [[_term(text) for text in choice.split()] for choice in spec.split("||")]
    if not all(choices):
        raise ConfigError(f"empty range in {spec!r}")
    return versions.latest(
        text
        for text in candidates
        if any(all(term(versions.parse(text)) for term in terms) for terms in choices)
    )


def allows(spec, version):
    return best(spec, [version]) is not None
