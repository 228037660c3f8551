"""The difference between two texts, line by line."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import compress, count
from operator import ne

from tarebench.core import text
from tarebench.viewer.models import DiffLine

_CONTEXT = 2
_MAX_PAIRS = 1_000_000
"""Beyond this many pairs of lines, all between the first and the last difference is shown as replaced."""


def diff(sent: str, seen: str) -> tuple[DiffLine, ...]:
    old, new = (each.split("\n") if each else [] for each in (sent, seen))
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    lines = list(_same(old[:start], 0, _CONTEXT))
    tail, old, new = old[len(old) - end :], old[start : len(old) - end], new[start : len(new) - end]
    edits = [("replace", 0, len(old), 0, len(new))]
    if len(old) * len(new) <= _MAX_PAIRS:
        edits = list(SequenceMatcher(None, old, new).get_opcodes())
    for kind, old_from, old_to, new_from, new_to in edits:
        if kind == "equal":
            lines += _same(old[old_from:old_to], _CONTEXT, _CONTEXT)
        else:
            lines += (DiffLine(kind="removed", text=line) for line in old[old_from:old_to])
            lines += (DiffLine(kind="added", text=line) for line in new[new_from:new_to])
    return (*lines, *_same(tail, _CONTEXT, 0))


def _shared(one: list[str], other: list[str]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _same(lines: list[str], first: int, last: int) -> Iterator[DiffLine]:
    """Lines that both texts hold, of which only the `first` and the `last` few are shown."""
    if (skipped := len(lines) - first - last) < 2:
        first, skipped = len(lines), 0
    yield from (DiffLine(kind="same", text=line) for line in lines[:first])
    if skipped:
        yield DiffLine(kind="skipped", text=text.count(skipped, "unchanged line"))
    yield from (DiffLine(kind="same", text=line) for line in lines[first + skipped :])
