"""The one look-up through which a figure reaches a page.

>>> s = Figures(summary, FigureSource("D", "summary.json"))
>>> usd(s["arms"]["plain"]["cost_usd"])    # in a template: {{ s.arms.plain.cost_usd | usd }}
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from tarebench.analysis import verdict_text
from tarebench.core.errors import InputError, suggest
from tarebench.core.estimate import Estimate
from tarebench.core.ladder import RUNGS, Rung, reaches
from tarebench.core.text import dollars, readable


class PageError(InputError):
    """A page would say something that its figures do not."""


@dataclass(frozen=True)
class FigureSource:
    rung: Rung
    file: str


class Figures:
    """A part of a summary. Words and flags come out as they are; a number keeps its key and its source."""

    def __init__(self, raw: Any, source: FigureSource, key: str = "") -> None:
        self.raw, self._source, self._key = raw, source, key

    def __getitem__(self, name: str | int) -> Any:
        try:
            found = self.raw[name]
        except (LookupError, TypeError):
            hint = suggest(str(name), self.raw) if isinstance(self.raw, dict) and self.raw else ""
            raise PageError(f"{self._source.file} has no {self._below(name)!r}. {hint}".strip()) from None
        return found if isinstance(found, str | bool) else Figures(found, self._source, self._below(name))

    def _below(self, name: str | int) -> str:
        return f"{self._key}.{name}" if self._key else str(name)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.raw) if isinstance(self.raw, dict) else (self[at] for at in range(len(self.raw)))

    def __len__(self) -> int:
        return len(self.raw)

    def __bool__(self) -> bool:
        return bool(self.raw)

    def __contains__(self, name: object) -> bool:
        return name in self.raw

    def __lt__(self, other: "Figures") -> bool:
        return bool(self.raw < other.raw)

    def __html__(self) -> Markup:
        return SHOWN["number"](self)

    def items(self) -> list[tuple[str, Any]]:
        return [(name, self[name]) for name in self.raw]

    def values(self) -> list[Any]:
        return [self[name] for name in self.raw]

    def needs(self, rung: Rung) -> str:
        """Fail unless these figures can carry a claim made at `rung`."""
        if rung not in RUNGS:
            raise PageError(f"{rung!r} is not a rung. {suggest(str(rung), RUNGS)}")
        if not reaches(self._source.rung, rung):
            raise PageError(
                f"The page asks for rung {rung}, but the rows behind {self._source.file} "
                f"reach only {self._source.rung}."
            )
        return ""

    def cite(self, text: str) -> Markup:
        """Text that was made from these figures, with their rung, file and key."""
        rung, where = self._source.rung, ", ".join(filter(None, (self._source.file, self._key)))
        title = f"{'Rung ' * (len(rung) == 1)}{rung.capitalize()}: {where}"
        marked = Markup('<span class="figure" data-rung="{}" title="{}">{}</span>')
        return marked.format(rung, readable(title), readable(text))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) or abs(value) >= 1000 else f"{value:.4g}"


FORMATS: dict[str, Callable[[float], str]] = {
    "number": _number,
    "usd": dollars,
    "percent": "{:.1%}".format,
    "change": verdict_text.percent,
    "points": verdict_text.points,
    "margin": lambda margin: f"{margin * 100:g}",
    "level": lambda alpha: f"{100 * (1 - alpha):.4g}%",
}


def _looked_up(found: object) -> Figures:
    if not isinstance(found, Figures):
        raise PageError(f"{found!r} was not looked up in a summary. Type no figure, and compute none.")
    return found


def _estimate(found: Figures) -> Estimate:
    return Estimate(**{end: found[end].raw for end in ("value", "low", "high")}, method="")


def _filter(show: Callable[[float], str]) -> Callable[[object], Markup]:
    def shown(value: object) -> Markup:
        found = _looked_up(value)
        if isinstance(found.raw, dict):
            return found.cite(verdict_text.figure(_estimate(found), show))
        return found.cite("unknown" if found.raw is None else show(found.raw))

    return shown


def span(value: object, form: str) -> Markup:
    """An estimate's interval without its value."""
    found = _looked_up(value)
    return found.cite(verdict_text.span(_estimate(found), FORMATS[form]))


SHOWN = {name: _filter(show) for name, show in FORMATS.items()}
"""The filters. Each takes a number, or an estimate with `value`, `low` and `high`."""
