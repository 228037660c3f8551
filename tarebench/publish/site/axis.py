"""Where a figure falls in a chart. Places are shares of its size, so labels keep theirs on any screen."""

import math
from collections.abc import Callable, Iterable

from tarebench.core.text import dollars
from tarebench.publish.site.figures import Figures

Value = Figures | float | None

_LABELS: dict[str, Callable[[float], str]] = {
    "change": lambda ratio: f"{round((ratio - 1) * 100, 6):+,g}%".replace("+0%", "0"),
    "points": lambda change: f"{change * 100:+g}" if change else "0",
    "percent": lambda share: f"{share * 100:g}%",
    "usd": lambda amount: dollars(amount, exact=True).removesuffix(".00"),
    "number": "{:,g}".format,
}


def _raw(value: Value) -> float | None:
    return value.raw if isinstance(value, Figures) else value


def _known(values: Iterable[Value]) -> list[float]:
    return [number for number in map(_raw, values) if number is not None]


class Axis:
    """Round ends that hold every one of `values`, and those of `ends` that would not crush the rest."""

    def __init__(self, form: str, values: Iterable[Value], ends: Iterable[Value] = ()) -> None:
        self.origin = 1.0 if form == "change" else 0.0
        held = [self.origin, *_known(values)]
        held += [min(end, max(3.0, 2 * max(held))) for end in _known(ends)]
        low, high = min(held) - self.origin, max(held) - self.origin
        if form in ("change", "points"):
            # Both sides of no effect are drawn, however one-sided the result.
            room = (high - low) / 20 or 0.05
            low, high = max(low - room, -1), high + room
        rough = (high - low or 1) / (5 if form == "percent" else 4)
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * size for size in (1, 2, 2.5, 5, 10) if power * size >= rough * (1 - 1e-9))
        first, last = math.floor(low / step + 1e-9), max(1, math.ceil(high / step - 1e-9))
        marks = [round(self.origin + step * index, 12) for index in range(first, last + 1)]
        self.low, self.high = max(marks[0], 0) if form == "change" else marks[0], marks[-1]
        self.ticks = [(mark, _LABELS[form](mark)) for mark in marks if mark >= self.low]

    def holds(self, value: Value) -> bool:
        number = _raw(value)
        return number is not None and self.low <= number <= self.high

    def at(self, value: Value, unknown: float = 0, *, flipped: bool = False) -> str:
        number = _raw(value)
        share = unknown if number is None else min(1, max(0, (number - self.low) / (self.high - self.low)))
        return f"{1 - share if flipped else share:.2%}"


def shares(parts: Figures) -> list[tuple[str, str, str]]:
    """For a stacked bar: each part's name, start and width."""
    whole, start, found = sum(parts.raw.values()), 0.0, []
    for name, part in parts.raw.items():
        if part > 0:
            found.append((name, f"{start / whole:.2%}", f"{part / whole:.2%}"))
            start += part
    return found


def width(part: Figures, wholes: Iterable[Value]) -> str:
    """A bar's length beside the longest."""
    return f"{part.raw / (max(_known(wholes)) or 1):.2%}"


class RatioAxis:
    """One scale for every tool's plot, on which half and double lie equally far from no change."""

    low, high = 0.25, 4.0
    ticks = ((0.5, "half"), (1.0, "same"), (2.0, "double"))

    def holds(self, ratio: float | None) -> bool:
        return ratio is not None and self.low <= ratio <= self.high

    def at(self, ratio: float | None, unknown: float = 0) -> str:
        held = min(max(ratio or 0, self.low), self.high)
        return f"{unknown if ratio is None else math.log(held / self.low, self.high / self.low):.2%}"
