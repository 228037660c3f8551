"""A cutter that knows what a command's output is for. Errors and failing tests' details are kept."""

import re
from collections import Counter
from itertools import groupby

from pydantic import NonNegativeInt

from tarebench.core.models import Json
from tarebench.interventions.base import OutputCutter
from tarebench.interventions.commands import ERROR, sorts
from tarebench.interventions.runners import all_passed, passing

_FIGURES = re.compile(r"[0-9a-f]{8,}|\d+")
_BAD_STATUS = re.compile(r'(?:-> |HTTP\S* |status\w*"?[=: ] ?)([45]\d\d)\b', re.IGNORECASE)


class Compact(OutputCutter):
    alike: NonNegativeInt = 3
    """Lines kept of those in a log that differ only in their figures."""
    entries: NonNegativeInt = 40
    """Lines kept of a listing."""

    def cut(self, text: str, call: Json) -> str:
        found, lines = sorts(call), text.split("\n")
        # A chain's outputs cannot be told apart, and code or search hits in it may be quoted by an edit.
        if found & {"read", "search"} or found == {"other"}:
            return text
        if found == {"listing"}:
            keep = [number < self.entries or ": " in line for number, line in enumerate(lines)]
            return _without(lines, keep, "more entries")
        keep = [not mark for mark in passing(lines)] if "test" in found else [True] * len(lines)
        # A failing test's lines often differ only in their figures, and those are what the agent needs.
        if found == {"log"} or (found <= {"test", "log"} and all_passed(lines)):
            keep = [kept and new for kept, new in zip(keep, self._informative(lines), strict=True)]
        return _without(lines, keep, "passing or repetitive lines")

    def _informative(self, lines: list[str]) -> list[bool]:
        seen: Counter[str] = Counter()
        keep, in_error = [], False
        for number, line in enumerate(lines):
            error = ERROR.search(line) is not None
            # The indented lines under an error are its traceback or its details.
            detail = in_error and line[:1].isspace()
            in_error = error or detail
            shape = line if error else _FIGURES.sub("0", line) + "".join(_BAD_STATUS.findall(line))
            seen[shape] += 1
            keep.append(
                detail
                or not line.strip()
                or seen[shape] <= max(self.alike, error)
                or number >= len(lines) - 5
            )
        return keep


def _without(lines: list[str], keep: list[bool], what: str) -> str:
    parts = []
    for kept, pairs in groupby(zip(keep, lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in pairs]
        whole, notice = "\n".join(run), f"[{len(run)} {what} left out]"
        parts.append(whole if kept or len(whole) <= len(notice) else notice)
    return "\n".join(parts)
