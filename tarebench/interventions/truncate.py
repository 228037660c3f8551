"""The simplest cutter: keep the head and the tail."""

from pydantic import NonNegativeInt

from tarebench.core.models import Json
from tarebench.interventions.base import OutputCutter


class Truncate(OutputCutter):
    head: NonNegativeInt = 2000
    tail: NonNegativeInt = 2000
    """Characters kept at each end."""

    def cut(self, text: str, call: Json) -> str:
        lost = len(text) - self.head - self.tail
        notice = f"\n[… {lost} characters cut …]\n"
        return text[: self.head] + notice + text[self.head + lost :] if lost > len(notice) else text
