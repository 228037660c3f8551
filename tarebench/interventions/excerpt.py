"""The ends of a long result, and a tool that brings the original back."""

from pydantic import NonNegativeInt

from tarebench.core.models import Json, digest
from tarebench.interventions.commands import Sort, sorts
from tarebench.interventions.digest import Digest


class Excerpt(Digest):
    """A digest that counts characters and not lines, so it also shortens JSON that is all on one line."""

    head: NonNegativeInt = 200
    tail: NonNegativeInt = 100
    verbatim: tuple[Sort, ...] = ()

    def cut(self, text: str, call: Json) -> str:
        lost, handle = len(text) - self.head - self.tail, digest(text)[:8]
        notice = f"\n[{lost} characters left out. To see all, call expand with handle={handle}]\n"
        if lost <= len(notice) or sorts(call) & set(self.verbatim):
            return text
        if self._originals.setdefault(handle, text) != text:
            return text
        return text[: self.head] + notice + text[self.head + lost :]
