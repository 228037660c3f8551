"""How soon the holdout's two methods show a saving, how often they err, and how distil's figures recur."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from rich.console import RenderableType

from tarebench.core.models import Frozen, Json, validate
from tarebench.holdout.montecarlo import report
from tarebench.holdout.montecarlo.worlds import ALPHA, Asks, SessionWorld, measurer
from tarebench.stats.rates import wilson
from tarebench.studies.offline import Offline

LIMITS = {"errors": ALPHA, "row": 0.4, "mean": 0.25}
"""The most that errors may be; and betting's sessions over bernstein's, in a row and as a geometric mean."""
ERRORS_APART = 3
"""How many standard errors, of both simulations together, a figure may be from the published one."""
_SESSIONS_PER_CELL = 4_000_000


class Published(Frozen):
    histories: PositiveInt
    figures: dict[str, float | tuple[float, ...]]
    """A list has one for each of the scenario's `log_sds`."""


class HoldoutScenario(Frozen):
    asks: Asks
    label: str = ""
    world: SessionWorld = SessionWorld()
    log_sds: tuple[float, ...] = ()
    """Repeats the scenario at each."""
    histories: PositiveInt
    published: Published | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        world, lists = self.world, self.published.figures.values() if self.published else ()
        if self.asks == "errors" and world.ratio != 1 and (world.projects > 1 or world.late_turns != 1):
            raise ValueError("with projects or late_turns, the true ratio is known only if world.ratio is 1")
        if any(isinstance(each, tuple) and len(each) != len(self.log_sds) for each in lists):
            raise ValueError("a list of published figures needs one for each of log_sds")
        return self

    def variants(self, name: str) -> Iterator[tuple[str, "HoldoutScenario"]]:
        if not self.log_sds:
            yield name, self
        for index, sd in enumerate(self.log_sds):
            world = validate(SessionWorld, self.world.model_dump() | {"log_sd": sd}, f"{name}.log_sds")
            if published := self.published:
                own = {k: v[index] if isinstance(v, tuple) else v for k, v in published.figures.items()}
                published = Published(histories=published.histories, figures=own)
            label = f"{self.label or name}, log-sd {sd:.1f}"
            yield (
                f"{name}/{sd:g}",
                self.model_copy(update={"world": world, "published": published, "label": label}),
            )


class FigureSums(Frozen):
    """One figure over a cell's histories. `values` stands in for the sums where a median is wanted."""

    n: NonNegativeInt
    sum: float = 0
    squares: float = 0
    values: tuple[float, ...] = ()


class HoldoutMonteCarlo(Offline):
    scenarios: dict[str, HoldoutScenario | None]
    """One set to null is left out."""
    scale: float = Field(default=1, gt=0, le=1000)
    """Multiplies every scenario's histories."""

    @cached_property
    def _cells(self) -> dict[str, tuple[str, HoldoutScenario, int]]:
        cells = {}
        for key, given in self.scenarios.items():
            for name, scenario in given.variants(key) if given else ():
                total = math.ceil(scenario.histories * self.scale)
                size = min(max(_SESSIONS_PER_CELL // scenario.world.sessions, 1), 1000)
                for number, start in enumerate(range(0, total, size), 1):
                    cells[f"{name}/{number}"] = name, scenario, min(size, total - start)
        return cells

    def cells(self) -> list[str]:
        return list(self._cells)

    def measure(self, cell: str, rng: np.random.Generator) -> Json:
        _, scenario, histories = self._cells[cell]
        measure = measurer(scenario.asks, scenario.world)
        measured, figures = [measure(rng) for _ in range(histories)], dict[str, Any]()
        for key in measured[0]:
            values = np.array([each[key] for each in measured], float)
            values = values[np.isfinite(values)]
            figures[key] = {"n": len(values)} | (
                {"values": values.astype(int).tolist()}
                if scenario.asks == "speed"
                else {"sum": round(float(values.sum()), 5), "squares": round(float(values @ values), 5)}
            )
        return figures

    def tabulate(self, figures: dict[str, Json]) -> Json:
        tallies: dict[str, dict[str, list[FigureSums]]] = defaultdict(lambda: defaultdict(list))
        histories: dict[str, int] = defaultdict(int)
        for cell, (name, _, size) in self._cells.items():
            histories[name] += size
            for key, tally in figures[cell].items():
                tallies[name][key].append(validate(FigureSums, tally, f"rows.jsonl, cell {cell}"))
        scenarios = {name: scenario for name, scenario, _ in self._cells.values()}
        found = {
            name: _assess(name, each, histories[name], tallies[name]) for name, each in scenarios.items()
        }
        shares = [each["share"] for each in found.values() if "share" in each]
        mean = round(math.exp(np.log(shares).mean()), 4) if shares else None
        missed = [name for name, each in found.items() if each["status"] == "missed"]
        missed += ["the geometric mean"] if mean and mean > LIMITS["mean"] else []
        summary = {"alpha": ALPHA, "limits": LIMITS, "histories": sum(histories.values())}
        summary |= {"mean_share": mean, "missed": missed, "scenarios": found}
        return summary | {"verdict": report.verdict(summary), "tables": report.tables(summary)}

    def render(self, summary: Json) -> RenderableType:
        return report.spelled_out(summary, self.model_dump())


def _assess(
    name: str, scenario: HoldoutScenario, histories: int, tallies: dict[str, list[FigureSums]]
) -> Json:
    published, figures = scenario.published, {}
    for key, parts in tallies.items():
        if not (n := sum(part.n for part in parts)):
            continue
        value, sd = _median(parts) if scenario.asks == "speed" else _mean(parts, n)
        figures[key] = {"value": round(value, 6), "error": round(sd / math.sqrt(n), 6)}
        if published and isinstance(theirs := published.figures.get(key), float):
            if scenario.asks != "speed" and all(part.sum == part.squares for part in parts):
                # Shares are pooled, since one of zero has no spread of its own.
                share = (value * n + theirs * published.histories) / (n + published.histories)
                sd = math.sqrt(max(share * (1 - share), 0))
            allowed = ERRORS_APART * sd * math.sqrt(1 / n + 1 / published.histories)
            figures[key] |= {"published": theirs, "allowed": round(allowed, 6)}
            figures[key]["matches"] = abs(value - theirs) <= allowed
    found: Json = {"asks": scenario.asks, "label": scenario.label or name, "histories": histories}
    found |= {"sessions": scenario.world.sessions, "figures": figures}
    status = "met" if all(each.get("matches", True) for each in figures.values()) else "missed"
    if scenario.asks == "speed":
        found["share"] = round(figures["betting"]["value"] / figures["bernstein"]["value"], 4)
        forecast = scenario.world.forecast("betting")
        found["forecast"] = int(float(f"{forecast:.3g}")) if math.isfinite(forecast) else None
        status = status if found["share"] <= LIMITS["row"] else "missed"
    if scenario.asks == "errors":
        found["truth"] = round(scenario.world.truth, 6)
        worst = max(each["value"] for each in figures.values())
        if worst > ALPHA and status == "met":
            # At 99%, so that chance alone seldom marks one of many scenarios.
            status = (
                "within_error" if wilson(round(worst * histories), histories, 0.01).low <= ALPHA else "missed"
            )
    return found | {"status": status}


def _mean(parts: list[FigureSums], n: int) -> tuple[float, float]:
    mean = sum(part.sum for part in parts) / n
    return mean, math.sqrt(max(sum(part.squares for part in parts) / n - mean**2, 0))


def _median(parts: list[FigureSums]) -> tuple[float, float]:
    """With the sd that gives its standard error: a half over the density at the median."""
    low, median, high = np.quantile([value for part in parts for value in part.values], [0.35, 0.5, 0.65])
    return float(median), float(high - low) / 0.3 / 2
