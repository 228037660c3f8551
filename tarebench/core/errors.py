"""The two ways in which work stops short: the user's input, or the world."""

from collections.abc import Iterable
from difflib import get_close_matches

from tarebench.core.endings import Ending


class InputError(Exception):
    """Something that the user can fix. The message names the fix, and the command exits 2."""


class Fault(Exception):
    """An infrastructure fault. The attempt that it ends is not graded."""

    def __init__(self, ending: Ending, detail: str) -> None:
        super().__init__(ending, detail)
        self.ending = ending
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown NAME": the nearest match, or else the choices."""
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1):
        return f"Did you mean {close[0]!r}?"
    more = ", …" if len(choices) > 20 else ""
    return f"Choose from: {', '.join(choices[:20])}{more}."
