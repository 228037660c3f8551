"""How often verdicts on coupled arms are false, and what coupling saves, where the truth is known."""

import math
from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from scipy.special import bdtrc, ndtri

from tarebench.core.models import Frozen, Json, validate
from tarebench.core.text import count, plain
from tarebench.report.document import Document, Section, cell
from tarebench.stats.forks import MIN_FORKS
from tarebench.stats.power import MAX_TASKS
from tarebench.stats.simulate_coupled import CoupledWorld, draw, judge
from tarebench.studies.calibration import ALPHA, LIMITS
from tarebench.studies.offline import Offline

POWER = 0.8
_TRIALS = 300_000
"""How many are drawn at once."""
_STEPS = 4
"""Of the search for the tasks that give `POWER`."""
_MARKS = {"met": "", "within_error": "~", "missed": "missed"}


class Scenario(Frozen):
    asks: Literal["cost", "quality", "coverage", "spend"]
    """Coverage is checked in all but `spend`. For `quality`, the arm's loss is set to the whole margin."""
    label: str = ""
    world: CoupledWorld = CoupledWorld()
    shares: tuple[Annotated[float, Field(gt=0, le=1)], ...]
    """Of the tasks that fork."""
    sizes: tuple[tuple[Annotated[int, Field(ge=10, le=MAX_TASKS)], Annotated[int, Field(ge=1, le=20)]], ...]
    """Tasks and repeats, each a cell with each share. For `spend`, where the search for the tasks starts."""
    experiments: PositiveInt
    margin: float = Field(default=0.05, gt=0, lt=1)
    on_these_tasks: bool = False
    most_spend: PositiveFloat = 1
    """The limit on the coupled spend, as a share of the spend apart."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for share in self.shares:
            world = self.world_at(share)
            if world.lost * share >= 1:
                raise ValueError("the arm must solve some tasks")
            if self.asks == "cost" and (self.on_these_tasks or not math.isclose(world.ratio(share), 1)):
                raise ValueError("a cost verdict is false only if the true ratio is 1, on tasks like these")
        return self

    def world_at(self, share: float) -> CoupledWorld:
        if self.asks != "quality":
            return self.world
        return replace(self.world, lost=round(self.margin / (share * self.world.solve_rate), 12))


class Counts(Frozen):
    """In how many experiments each field of `stats.simulate_coupled.Judged` was true."""

    experiments: PositiveInt
    given: NonNegativeInt
    covered: NonNegativeInt
    covered_unguarded: NonNegativeInt
    cheaper: NonNegativeInt
    dearer: NonNegativeInt
    non_inferior: NonNegativeInt
    saves: NonNegativeInt
    tasks: PositiveInt
    spend: PositiveInt
    """Of one experiment, in mean trials of the control."""


class CoupledCalibration(Offline):
    scenarios: dict[str, Scenario | None]
    """One set to null is left out."""
    scale: float = Field(default=1, gt=0, le=1000)
    """Multiplies every cell's experiments."""

    def _cells(self) -> dict[str, tuple[Scenario, float, int, int]]:
        return {
            f"{name}/{share * 100:g}/{tasks}x{repeats}": (scenario, share, tasks, repeats)
            for name, scenario in self.scenarios.items()
            if scenario
            for share in scenario.shares
            for tasks, repeats in scenario.sizes
        }

    def cells(self) -> list[str]:
        return list(self._cells())

    def measure(self, cell: str, rng: np.random.Generator) -> Json:
        scenario, share, tasks, repeats = self._cells()[cell]
        experiments = math.ceil(scenario.experiments * self.scale)

        def run(tasks: int, *, coupled: bool) -> Json:
            counts, spend, step = Counter[str](), 0.0, max(1, _TRIALS // (tasks * repeats))
            for start in range(0, experiments, step):
                size = min(step, experiments - start), tasks, repeats
                world, narrow = scenario.world_at(share), scenario.on_these_tasks
                drawn = draw(world, share, *size, rng, coupled=coupled, on_these_tasks=narrow)
                found = judge(drawn, ALPHA, scenario.margin)
                events = found._asdict() | {"saves": found.cheaper & found.non_inferior}
                counts.update({name: int(happened.sum()) for name, happened in events.items()})
                spend += drawn.spend.sum()
            return dict(counts, experiments=experiments, tasks=tasks, spend=math.ceil(spend / experiments))

        def at_power(*, coupled: bool) -> Json:
            found = run(tasks, coupled=coupled)
            for _ in range(_STEPS):
                found = run(_tasks_for_power(found["tasks"], found["saves"] / experiments), coupled=coupled)
            return found

        if scenario.asks == "spend":
            return {"coupled": at_power(coupled=True), "apart": at_power(coupled=False)}
        return {"coupled": run(tasks, coupled=True)}

    def tabulate(self, figures: dict[str, Json]) -> Json:
        cells: Json = {}
        for name, (scenario, share, _, repeats) in self._cells().items():

            def counts(design: str, name: str = name) -> Counts:
                return validate(Counts, figures[name].get(design), f"rows.jsonl, cell {name}")

            head = {"label": scenario.label or name.split("/")[0], "asks": scenario.asks}
            if scenario.asks == "spend":
                found = _spend(scenario, counts("coupled"), counts("apart"))
            else:
                found = _assess(scenario, counts("coupled"))
            cells[name] = head | {"share": share, "repeats": repeats} | found
        return {
            "alpha": ALPHA,
            "min_forks": MIN_FORKS,
            "missed": [name for name, each in cells.items() if each["status"] == "missed"],
            "cells": cells,
        }

    def render(self, summary: Json) -> Document:
        return render(summary)


def render(summary: Json) -> Document:
    missed = ", ".join(map(plain, summary["missed"]))
    notes = [
        f"A cost interval takes {summary['min_forks']} forks. Covers: how often it held the truth, where "
        "it was given. Unguarded: the same for the interval of arms that ran apart, always given.",
        "~: over a limit, within simulation error.",
    ]
    return Document(
        f"{summary['experiment']}: {count(len(summary['cells']), 'cell')}",
        [_errors(summary), _spends(summary)],
        notes,
        verdict=f"Missed: {missed}." if missed else "Every cell is within its limits.",
        simulated=True,
    )


def _tasks_for_power(tasks: int, power: float) -> int:
    """The next guess, from the `power` that `tasks` gave: a z statistic grows with their square root."""
    z = -float(ndtri(ALPHA / 2))
    factor = ((z + float(ndtri(POWER))) / (z + float(ndtri(min(max(power, 0.2), 0.999))))) ** 2
    return min(MAX_TASKS, max(10, round(tasks * factor)))


def _assess(scenario: Scenario, seen: Counts) -> Json:
    n = seen.experiments
    false = {"cost": seen.cheaper + seen.dearer, "quality": seen.non_inferior}.get(scenario.asks)
    errors = [(seen.given - seen.covered, seen.given, ALPHA)] if seen.given else []
    errors += [] if false is None else [(false, n, LIMITS[scenario.asks])]
    status = "met" if all(hits <= limit * tries for hits, tries, limit in errors) else "within_error"
    # An exact test, since some cells give only a handful of intervals.
    missed = any(hits and bdtrc(hits - 1, tries, limit) < 0.005 for hits, tries, limit in errors)
    return {
        "tasks": seen.tasks,
        "experiments": n,
        "false": None if false is None else false / n,
        "given": seen.given / n,
        "covered": seen.covered / seen.given if seen.given else None,
        "covered_unguarded": seen.covered_unguarded / n,
        "status": "missed" if missed else status,
    }


def _spend(scenario: Scenario, coupled: Counts, apart: Counts) -> Json:
    designs = {
        name: {"tasks": seen.tasks, "saves": seen.saves / seen.experiments, "spend": seen.spend}
        for name, seen in (("coupled", coupled), ("apart", apart))
    }
    ratio, equal = (
        coupled.spend / apart.spend,
        all(abs(each["saves"] - POWER) <= 0.05 for each in designs.values()),
    )
    status = "met" if equal and ratio <= scenario.most_spend else "missed"
    return designs | {"spend_ratio": ratio, "status": status}


def _errors(summary: Json) -> Section:
    rows = [
        [each["label"], f"{each['share']:.0%}", f"{each['tasks']} × {each['repeats']}"]
        + [cell(each[name], "{:.1%}".format) for name in ("false", "given", "covered", "covered_unguarded")]
        + [_MARKS[each["status"]]]
        for each in summary["cells"].values()
        if each["asks"] != "spend"
    ]
    header = ["Scenario", "Fork", "Size", "False", "Interval\ngiven", "Covers", "Unguarded", ""]
    limits = f"{LIMITS['cost']:.0%} on cost, {LIMITS['quality']:.0%} on quality"
    return Section("errors", f"False verdicts (limits: {limits}), and coverage", header, rows)


def _spends(summary: Json) -> Section:
    rows = [
        [each["label"], f"{each['share']:.0%}"]
        + [f"{each[name]['tasks']:,} ({each[name]['saves']:.0%})" for name in ("coupled", "apart")]
        + [f"{each['spend_ratio']:.0%}", _MARKS[each["status"]]]
        for each in summary["cells"].values()
        if each["asks"] == "spend"
    ]
    header = [
        "Scenario",
        "Fork",
        "Tasks coupled\n(saves)",
        "Tasks apart\n(saves)",
        "Spend, coupled\nof apart",
        "",
    ]
    return Section(
        "spend", f"The spend for a chance of {POWER:.0%} that a true saving is found", header, rows
    )
