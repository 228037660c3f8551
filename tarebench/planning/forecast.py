"""A benchmark's trials, dollars and chance of a verdict, before any spend."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tarebench.analysis.trial_rows import TrialRows
from tarebench.core.design import Design
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm
from tarebench.core.models import Json
from tarebench.core.text import count, dollars
from tarebench.planning import coupling
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.cost import LikelyTrial, assumed_for, estimate_cost, likely_trials, limit_warnings
from tarebench.planning.pilot import Pilot, measure
from tarebench.planning.recommend import Recommendation, choose
from tarebench.report.limits import NOTABLE
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.setup.reuse import not_to_pay
from tarebench.stats.interval import MIN_TASKS
from tarebench.stats.power import MAX_REPEATS, Forecast, Layout, needed
from tarebench.stats.search import Found
from tarebench.stats.simulate import World
from tarebench.store import Run

SMALL_PILOT = 20
_NOT_FIGURES = {"pilot", "pilot_model", "trajectories"}


class _Inputs(NamedTuple):
    layout: Layout
    assumed: Assumptions
    """Those of the control."""
    sources: dict[str, str]
    trials: dict[str, LikelyTrial]
    pilot: Pilot
    notes: list[str]


def recommend(setup: BenchmarkSetup, stated: Assumptions) -> Recommendation | None:
    """The best design for the experiment's budget, or None if its suite is too small for any.

    >>> recommend(BenchmarkSetup.of(config), Assumptions(saving=0.25)).overrides
    """
    inputs = _inputs(setup, stated)
    return _recommend(setup, inputs, Forecast(_world(inputs.assumed), inputs.layout).chances().saves)


def _recommend(setup: BenchmarkSetup, inputs: _Inputs, chance: float) -> Recommendation | None:
    world = _world(inputs.assumed)
    if not _saves(world, inputs.layout):
        return None
    return choose(setup, inputs.trials, world, Found(inputs.layout, chance), inputs.assumed.power)


def _inputs(setup: BenchmarkSetup, stated: Assumptions) -> _Inputs:
    experiment, design = setup.experiment, setup.experiment.analysis
    pilot, piloted, notes = _read(stated, setup)
    learnt = {"consistency" if name == "task_share" else name: value for name, value in pilot.noise.items()}
    given = stated.model_dump(exclude=_NOT_FIGURES, exclude_unset=True)
    known = stated.model_copy(update=learnt | given)
    layout = Layout(
        len(setup.suite.outline()),
        experiment.repeats,
        alpha=design.alpha / len(design.primary(experiment.arms)),
        floor=_floor(design),
        on_these_tasks=design.on_these_tasks,
        **design.model_dump(include={"margin", "looks", "spending", "futility", "fixed_tasks"}),
    )
    trials = likely_trials(setup, known, pilot.trial_usd, piloted)
    trials |= {name: replace(trials[name], reused=number) for name, number in not_to_pay(setup).items()}
    return _Inputs(
        layout,
        assumed_for(experiment.arms[design.control], setup, known),
        dict.fromkeys(learnt, "pilot") | dict.fromkeys(given, "stated"),
        trials,
        pilot,
        notes,
    )


def plan(setup: BenchmarkSetup, stated: Assumptions) -> Json:
    experiment, design = setup.experiment, setup.experiment.analysis
    layout, assumed, sources, trials, pilot, notes = inputs = _inputs(setup, stated)
    tasks, arms, primary = layout.tasks, list(experiment.arms), design.primary(experiment.arms)
    blocks = tasks * experiment.repeats
    data = {
        "schema": 1,
        "experiment": experiment.name,
        "study": "benchmark",
        "arms": arms,
        "tasks": tasks,
        "repeats": experiment.repeats,
        "trials": blocks * len(arms),
        **estimate_cost(setup, blocks, trials),
        "contrasts": [pair.model_dump() for pair in primary],
        "alpha": design.alpha,
        "margin": design.margin,
        "fixed_tasks": design.fixed_tasks,
        "on_these_tasks": design.on_these_tasks,
        "looks": [{"blocks": after, "alpha": level} for after, level in layout.stages()],
        **_power(_world(assumed), layout, assumed.power),
        "pilot_tasks": pilot.tasks,
        "assumptions": {
            name: {"value": value, "source": sources.get(name, "default")}
            for name, value in assumed.model_dump(exclude=_NOT_FIGURES).items()
        },
    }
    # A run cannot both reuse and couple.
    data["coupling"] = None if setup.config.reuse else coupling.estimate(setup, stated, data["by_arm"])
    blockers = list(_blockers(layout, len(primary)))
    found = _recommend(setup, inputs, data["chances"]["saves"])
    recommended = found.model_dump(mode="json") if found else None
    notes += coupling.cautions(data, recommended)
    return data | {
        "recommended": recommended,
        "reachable": not blockers,
        "warnings": [*blockers, *limit_warnings(setup, trials), *_cautions(data, design), *notes],
    }


def _read(stated: Assumptions, setup: BenchmarkSetup) -> tuple[Pilot, dict[str, Arm], list[str]]:
    """The pilot, its arms' settings where they are known, and what to bear in mind about it."""
    run = Run(stated.pilot.expanduser()) if stated.pilot else None
    if stated.pilot_model and (not run or run.exists):
        raise InputError("--pilot-model goes with a --pilot that is a file of rows.")
    if not run:
        return Pilot(0, {}, {}), {}, []
    if run.exists:
        trial_rows = TrialRows(run)
        pilot, arms, notes = measure(trial_rows.frame(run.manifest)), run.manifest.experiment.arms, []
        if trial_rows.simulated or run.manifest.upstream == "simulated":
            notes.append("The pilot is simulated, so its costs and noise say nothing about a real model.")
    else:
        # Every run imports this module, and none needs the readers.
        from tarebench.importers import Pricer, Source, read_trials

        pricer = Pricer(setup.config.conf_dirs, model=stated.pilot_model)
        rows, notes = read_trials([Source(run.path)], pricer=pricer)
        pilot, arms = measure(rows), {}
        if stated.pilot_model:
            model = setup.catalog.resolve(stated.pilot_model)
            arms = dict.fromkeys(pilot.trial_usd, Arm(agent={}, model=model))
        elif pilot.trial_usd:
            notes.append(
                "The pilot is taken to have run on this experiment's models. If not, give --pilot-model."
            )
    if pilot.tasks < SMALL_PILOT:
        notes.append(f"The pilot has only {count(pilot.tasks, 'task')}, so its costs and noise are rough.")
    if pilot.cut_short >= NOTABLE:
        notes.append(
            f"Limits cut short {pilot.cut_short:.0%} of the pilot's trials, so whole ones cost more."
        )
    if not pilot.trial_usd:
        notes.append("The pilot has no costs, so they are assumed.")
    return pilot, arms, notes


def _world(assumed: Assumptions) -> World:
    if not 0 < (rate := assumed.solve_rate + assumed.change) <= 1:
        raise InputError(f"--change would give the arm a solve rate of {rate:.0%}. Write 5 points as 0.05.")
    shared = assumed.model_dump(include={"change", "solve_rate", "task_sd", "interaction_sd", "run_sd"})
    return World(ratio=1 - assumed.saving, task_share=assumed.consistency, **shared)


def _floor(design: Design) -> float:
    """The highest estimate of the change in solve rate that a voiding gate on all tasks demands."""
    checks = (check for gate in design.gates if gate.voids and not gate.categories for check in gate.require)
    floors = (c.at_least for c in checks if c.metric == "solve_rate_change" and c.bound == "value")
    return max((floor for floor in floors if floor is not None), default=-1.0)


def _saves(world: World, layout: Layout) -> bool:
    """With no true saving within the margin, a larger sample only makes `saves` rarer."""
    return world.ratio < 1 and world.change > max(-layout.margin, layout.floor)


def _power(world: World, layout: Layout, power: float) -> Json:
    forecast = Forecast(world, layout)
    cheaper, non_inferior, saves, share = forecast.chances()
    saving = _saves(world, layout)
    return {
        "chances": {"cheaper": cheaper, "non_inferior": non_inferior, "saves": saves},
        "share_run": share,
        "smallest_saving": forecast.smallest_saving(power),
        "smallest_margin": forecast.smallest_margin(power),
        "margin_if_identical": layout.least_margin(),
        "tasks_needed": needed(world, layout, power, "tasks", saves >= power) if saving else None,
        "repeats_needed": needed(world, layout, power, "repeats", saves >= power) if saving else None,
    }


def _blockers(layout: Layout, contrasts: int) -> Iterator[str]:
    """Why an arm of equal quality cannot be shown to save, whatever is assumed."""
    tasks = count(layout.tasks, "task")
    if layout.tasks < MIN_TASKS:
        yield f"No verdict is possible with {tasks}: it takes at least {MIN_TASKS}, whatever the repeats."
        return
    if not layout.bounds_cost():
        level = max(level for _, level in layout.stages())
        shared = f"{count(contrasts, 'contrast')}, {count(len(layout.looks), 'interim look')}"
        yield (
            f"No cost verdict is possible with {tasks}: at an alpha of {level:.2g} ({shared}) it takes "
            f"{math.ceil(1 - math.log2(level))}{', counting each repeat' if layout.on_these_tasks else ''}."
        )
    if (least := layout.least_margin() or 1) >= layout.margin:
        yield (
            f"Even identical outcomes cannot show the margin of {layout.margin * 100:g} points: they show "
            f"{least * 100:.1f}. So this design is very unlikely to adopt any arm."
        )


def _cautions(data: Json, design: Design) -> Iterator[str]:
    budget, limit = data["budget_usd"], data["trial_limit_usd"]
    # A block starts only while the budget covers every trial of it up to the limit.
    blocks = data["tasks"] * data["repeats"]
    reserve = limit * sum(arm["reused"] < blocks for arm in data["by_arm"].values()) + data["call_room_usd"]
    wanted = data["likely_usd"] * (1 - len(data["arms"]) / data["trials"]) + reserve
    if budget is not None and budget < wanted:
        when = "early" if budget >= reserve else "at once"
        yield (
            f"budget_usd={budget:g} is likely to stop the run {when}. It takes about {dollars(wanted)}, "
            f"since a block starts only while {dollars(reserve)} is left."
        )
    if data["repeats"] > MAX_REPEATS:
        yield f"The chances are those of {MAX_REPEATS} repeats. More add little."
    for gate in design.gates:
        floors = all(
            (c.metric, c.bound, c.at_most) == ("solve_rate_change", "value", None) for c in gate.require
        )
        if (gate.decides and design.looks) or (gate.voids and (gate.categories or not floors)):
            yield f"The chances leave out the gate {gate.name!r}."
