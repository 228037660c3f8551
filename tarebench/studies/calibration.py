"""How often our verdicts are false or found, beside the bootstrap's, in experiments with a known truth."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from tarebench.core.errors import InputError
from tarebench.core.models import Frozen, Json, validate
from tarebench.core.text import count, plain
from tarebench.report.document import Document, Section
from tarebench.stats import verdict
from tarebench.stats.faults import Faults
from tarebench.stats.interval import Interval
from tarebench.stats.power import Forecast, Layout
from tarebench.stats.rates import solve_rate_change, wilson
from tarebench.stats.ratio import bootstrap
from tarebench.stats.simulate import Trials, World, analyse, analyse_with_looks, draw
from tarebench.studies.offline import Offline

ALPHA = 0.05
DRAWS = 399
"""Swaps and resamples per experiment. The level is exact at any number; a real analysis takes more."""
LIMITS = {"cost": 0.05, "quality": 0.03, "power": 0.05}
"""The most that the false verdicts, or the error of the predicted power, may be."""
FAULT_LIMITS = {"faults": 0.03, "fault_power": 0.05}
"""The most that the false savings may be, and the power that faults may cost."""
_VERDICTS = ("cheaper", "non_inferior", "saves")
_TITLES = {
    "cost": "`cheaper` or `dearer` when the true ratio is 1",
    "quality": "`non_inferior` when the true loss equals the margin",
    "power": "`saves` when the arm truly saves. The gap is the largest of cheaper, non_inferior and saves",
    "faults": "`saves` when faults that fall on the arm leave no true saving",
    "fault_power": "`saves` when the arm truly saves, among faults. The gap is the power that they cost",
}


class Scenario(Frozen):
    asks: Literal["cost", "quality", "power", "faults", "fault_power"]
    label: str = ""
    world: World = World()
    sizes: tuple[tuple[Annotated[int, Field(ge=2, le=10_000)], Annotated[int, Field(ge=1, le=20)]], ...]
    """Tasks and repeats. Each is a cell."""
    experiments: PositiveInt
    margin: float = Field(default=0.05, gt=0, lt=1)
    looks: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(default=(), max_length=10)
    fixed_tasks: bool = False
    on_these_tasks: bool = False
    """As in a design. The world's ratio is then true of each experiment's own tasks."""
    faults: Faults | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.asks == "cost" and self.world.ratio != 1:
            raise ValueError("a cost verdict is false only if world.ratio is 1")
        if self.asks == "quality" and self.world.change > -self.margin:
            raise ValueError("non_inferior is false only if world.change is minus the margin, or less")
        if list(self.looks) != sorted(set(self.looks)):
            raise ValueError("looks must rise, as in [0.33, 0.67]")
        if (self.asks in FAULT_LIMITS) != (self.faults is not None) or (self.faults and self.looks):
            raise ValueError("a scenario has faults, and no looks, if it asks faults or fault_power")
        if self.asks == "faults" and self.faults and self.faults.leave_a_saving(self.world, self.margin):
            raise ValueError("saves is false only if the faults use up the saving or the margin")
        if self.asks == "faults" and self.on_these_tasks:
            raise ValueError("with on_these_tasks, faults that miss a suite's tasks can leave a true saving")
        return self

    def scope(self) -> Json:
        return {"fixed_tasks": self.fixed_tasks, "on_these_tasks": self.on_these_tasks}

    @model_serializer(mode="wrap")
    def _without_absent_faults(self, dump: SerializerFunctionWrapHandler) -> Json:
        """So that a manifest without the key is the same study, and resumes."""
        return {key: value for key, value in dump(self).items() if value is not None}


class Counts(Frozen):
    """In how many experiments a method gave each verdict, or held the truth. None where not measured."""

    non_inferior: NonNegativeInt
    change_covered: NonNegativeInt | None = None
    cheaper: NonNegativeInt | None = None
    dearer: NonNegativeInt | None = None
    saves: NonNegativeInt | None = None
    ratio_covered: NonNegativeInt | None = None


class CellCounts(Frozen):
    experiments: PositiveInt
    ours: Counts
    bootstrap: Counts | None = None
    graded: Counts | None = None
    """Among faults, the graded analysis alone takes the bootstrap's place."""
    predicted: dict[Literal["cheaper", "non_inferior", "saves"], float] = Field(default_factory=dict)


class Calibration(Offline):
    scenarios: dict[str, Scenario | None]
    """One set to null is left out."""
    scale: float = Field(default=1, gt=0, le=1000)
    """Multiplies every cell's experiments."""

    def _cells(self) -> dict[str, tuple[str, Scenario, int, int]]:
        return {
            f"{name}/{tasks}x{repeats}": (name, scenario, tasks, repeats)
            for name, scenario in self.scenarios.items()
            if scenario
            for tasks, repeats in scenario.sizes
        }

    def cells(self) -> list[str]:
        return list(self._cells())

    def measure(self, cell: str, rng: np.random.Generator) -> Json:
        _, scenario, tasks, repeats = self._cells()[cell]
        experiments = math.ceil(scenario.experiments * self.scale)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for _ in range(experiments):
            trials = draw(scenario.world, tasks, repeats, rng, tasks if scenario.on_these_tasks else None)
            if scenario.faults:
                for method, events in _among_faults(scenario, scenario.faults, trials, rng):
                    counts[method].update(events)
                continue
            for method, ratio, change in _intervals(scenario, trials, rng):
                counts[method].update(_events(scenario, tasks, ratio, change))
        figures: Json = {"experiments": experiments} | {name: dict(seen) for name, seen in counts.items()}
        if scenario.asks == "power":
            layout = Layout(tasks, repeats, ALPHA, scenario.margin, scenario.looks, **scenario.scope())
            chances = Forecast(scenario.world, layout).chances()
            figures["predicted"] = {name: round(getattr(chances, name), 3) for name in _VERDICTS}
        return figures

    def tabulate(self, figures: dict[str, Json]) -> Json:
        cells = {
            cell: {"scenario": name, "label": scenario.label or name, "asks": scenario.asks}
            | {"tasks": tasks, "repeats": repeats}
            | _assess(scenario, validate(CellCounts, figures[cell], f"rows.jsonl, cell {cell}"))
            for cell, (name, scenario, tasks, repeats) in self._cells().items()
        }
        asked = {cell["asks"] for cell in cells.values()}
        return {
            "alpha": ALPHA,
            "limits": LIMITS | {asks: limit for asks, limit in FAULT_LIMITS.items() if asks in asked},
            "experiments": sum(cell["experiments"] for cell in cells.values()),
            "missed": [name for name, cell in cells.items() if cell["status"] == "missed"],
            "cells": cells,
        }

    def render(self, summary: Json) -> Document:
        heading = f"{summary['experiment']}: {count(summary['experiments'], 'simulated experiment')}"
        sections = [_section(summary, asks) for asks in _TITLES if asks in summary["limits"]]
        missed = ", ".join(map(plain, summary["missed"]))
        note = "Covers: how often the interval held the truth. ~: over the limit, within simulation error."
        verdict = f"Missed: {missed}." if missed else "Every cell is within its limit."
        return Document(heading, sections, [note], verdict=verdict, simulated=True)


def _intervals(
    scenario: Scenario, trials: Trials, rng: np.random.Generator
) -> Iterator[tuple[str, Interval | None, Interval]]:
    """Each method's ratio and change. The bootstrap is taken where the run stopped, as in a report."""
    margin, fixed = scenario.margin, scenario.fixed_tasks or scenario.on_these_tasks
    if scenario.asks == "quality" and not scenario.looks:
        # The cost takes ten times as long, and without looks it has no bearing on quality.
        yield "ours", None, solve_rate_change(*trials.discordance(), ALPHA, fixed_tasks=fixed)
        yield "bootstrap", None, _resampled_change(trials, rng)
        return
    if scenario.looks:
        result = analyse_with_looks(trials, rng, scenario.looks, ALPHA, margin, **scenario.scope())
    else:
        result = analyse(trials, rng, ALPHA, margin, DRAWS, **scenario.scope())
    yield "ours", result.ratio, result.change
    seen = trials.first(result.blocks)
    yield "bootstrap", bootstrap(seen.totals(), rng, ALPHA, DRAWS), _resampled_change(seen, rng)


def _among_faults(
    scenario: Scenario, faults: Faults, trials: Trials, rng: np.random.Generator
) -> Iterator[tuple[str, dict[str, int]]]:
    """The verdicts of both analyses together, and of the graded one. As in a run, they share a seed."""
    seed = rng.integers(2**32)
    graded, billed = (
        analyse(seen, np.random.default_rng(seed), ALPHA, scenario.margin, DRAWS, **scenario.scope())
        if len(seen.task)
        else None
        for seen in faults.strike(trials, rng)
    )
    for method, results in (("ours", (graded, billed)), ("graded", (graded,))):
        cheaper = verdict.agreed(*(each.cost if each else "inconclusive" for each in results)) == "cheaper"
        held = (
            verdict.agreed(*(each.quality if each else "inconclusive" for each in results)) == "non_inferior"
        )
        yield method, {"non_inferior": int(held), "cheaper": int(cheaper), "saves": int(cheaper and held)}


def _resampled_change(trials: Trials, rng: np.random.Generator) -> Interval:
    """The percentile bootstrap over tasks. Tasks with the same counts are drawn as one kind, for speed."""
    gains, losses, pairs = trials.discordance()
    kinds, tasks = np.unique(gains - losses + 1j * pairs, return_counts=True)
    sums = rng.multinomial(len(pairs), tasks / len(pairs), DRAWS) @ kinds
    changes, tail = np.sort(sums.real / sums.imag), round(ALPHA / 2 * (DRAWS + 1))
    return Interval(float((gains - losses).sum() / pairs.sum()), changes[tail - 1], changes[-tail])


def _events(scenario: Scenario, tasks: int, ratio: Interval | None, change: Interval) -> dict[str, int]:
    held = verdict.quality(change.low, change.high, scenario.margin, tasks) == "non_inferior"
    events = {"non_inferior": held, "change_covered": change.low <= scenario.world.change <= change.high}
    if ratio:
        cost = verdict.cost(ratio.low, ratio.high)
        events |= {"cheaper": cost == "cheaper", "dearer": cost == "dearer"}
        events["saves"] = held and cost == "cheaper"
        events["ratio_covered"] = ratio.low <= scenario.world.ratio <= ratio.high
    return {name: int(happened) for name, happened in events.items()}


def _assess(scenario: Scenario, figures: CellCounts) -> Json:
    """Each method's rates, and whether ours keep the limit. `rate` is the one that the scenario asks for."""
    n, limit = figures.experiments, (LIMITS | FAULT_LIMITS)[scenario.asks]
    found: Json = {"experiments": n}
    hits = {}
    rival = ("graded", figures.graded) if scenario.faults else ("bootstrap", figures.bootstrap)
    for method, counts in (("ours", figures.ours), rival):
        if counts is None:
            raise InputError(f"rows.jsonl has a cell with no counts for {method!r}.")
        false_cost = (counts.cheaper or 0) + (counts.dearer or 0)
        asked = {"cost": false_cost, "quality": counts.non_inferior}
        hits[method] = asked.get(scenario.asks, counts.saves or 0)
        every = {"rate": hits[method]} | counts.model_dump(exclude_none=True)
        found[method] = {name: times / n for name, times in every.items()}
    if scenario.asks == "power":
        gaps = (chance - found["ours"].get(name, 0) for name, chance in figures.predicted.items())
        gap = round(max(gaps, key=abs, default=1), 6)
        status = "met" if abs(gap) <= limit else "missed"
        return found | {"predicted": figures.predicted, "gap": gap, "status": status}
    # At 99%, so that chance alone seldom marks one of dozens of cells.
    hidden = scenario.asks == "fault_power"
    value, low, high = wilson(max(0, hits["graded"] - hits["ours"]) if hidden else hits["ours"], n, 0.01)
    status = "met" if value <= limit else "within_error" if low <= limit else "missed"
    if hidden:
        return found | {"gap": value, "status": status}
    return found | {"rate_low": round(low, 6), "rate_high": round(high, 6), "status": status}


def _section(summary: Json, asks: str) -> Section:
    rival, heading = ("graded", "Graded\nalone") if asks in FAULT_LIMITS else ("bootstrap", "Bootstrap")
    others = {"power": ["Predicted", "Gap"], "faults": [], "fault_power": ["Gap"]}
    last = others.get(asks, ["Covers", "Bootstrap\ncovers"])
    rows, label = [], None
    for cell in (cell for cell in summary["cells"].values() if cell["asks"] == asks):
        methods = cell["ours"], cell[rival]
        if asks == "power":
            rest = [f"{cell['predicted']['saves']:.1%}", f"{cell['gap'] * 100:+.1f}"]
        elif asks in FAULT_LIMITS:
            rest = [f"{cell['gap'] * 100:.1f}"] if last else []
        else:
            rest = [
                f"{rates['ratio_covered' if asks == 'cost' else 'change_covered']:.1%}" for rates in methods
            ]
        names = [cell["label"] if cell["label"] != label else "", f"{cell['tasks']} × {cell['repeats']}"]
        mark = {"met": "", "within_error": "~", "missed": "missed"}[cell["status"]]
        rows.append([*names, *(f"{rates['rate']:.1%}" for rates in methods), *rest, mark])
        label = cell["label"]
    title = f"{_TITLES[asks]} (limit {summary['limits'][asks]:.0%})"
    return Section(asks, title, ["Scenario", "Size", "Ours", heading, *last, ""], rows)
