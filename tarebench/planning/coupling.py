"""What coupling would save, arm by arm: from the settings, and from where arms fork in recorded runs."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.records import APART_REASONS
from tarebench.core.text import count, with_and
from tarebench.importers.trajectories import Trajectory, read_trajectories
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.forks import Fork, adds_other_tools, by_run, fork, installed
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.setup.coupling import apart_reason
from tarebench.stats.forks import MIN_FORKS
from tarebench.store import Run

MAX_RUNS = 300
"""No more recorded runs are read."""
FIRST_REQUEST = "it changes the first request"


def estimate(setup: BenchmarkSetup, stated: Assumptions, by_arm: Json) -> Json | None:
    """`by_arm` is the plan's. None for an experiment that is not coupled, and has no runs to go by."""
    experiment = setup.experiment
    if not (experiment.coupled or stated.trajectories or stated.pilot):
        return None
    control = experiment.arms[experiment.analysis.control]
    reasons = {name: _useless(setup, name) for name in experiment.arms if name != experiment.analysis.control}
    forks: dict[str, list[Fork]] = {
        name: []
        for name, reason in reasons.items()
        if not reason and installed(experiment.arms[name], control)
    }
    runs = 0
    for run in islice(_recorded(stated), MAX_RUNS):
        runs += 1
        for name, found in forks.items():
            found.append(fork(run, experiment.arms[name], control))
    if not (runs or experiment.coupled):
        return None
    arms = {name: _gain(forks.get(name, []), reason) for name, reason in reasons.items()}
    likely = sum(
        each["likely_usd"] * (1 - (arms.get(name, {}).get("shared") or 0)) for name, each in by_arm.items()
    )
    return {"coupled": experiment.coupled, "runs": runs, "likely_usd": likely, "arms": arms}


def cautions(plan: Json, recommended: Json | None) -> Iterator[str]:
    """Where a coupled run is likely to have too few forks for a cost interval."""
    if not (plan["coupling"] and plan["coupling"]["coupled"]):
        return
    for name, arm in plan["coupling"]["arms"].items():
        share = 1 if arm["forked"] is None else arm["forked"]
        rows, unit = _swapped(plan)
        if not arm["useless_because"] and rows * share < MIN_FORKS:
            how = "can fork in at most" if arm["forked"] is None else "is likely to fork in about"
            mended = recommended and _swapped(recommended)[0] * share >= MIN_FORKS
            remedy = "Take the recommended design" if mended else f"Add {unit}s"
            yield (
                f"{name} {how} {count(round(rows * share), unit)}, and a cost interval for coupled arms "
                f"takes {MIN_FORKS}. The chances here do not allow for that. {remedy}, or set coupled=false."
            )
        elif not arm["useless_because"] and recommended and _swapped(recommended)[0] * share < MIN_FORKS:
            yield f"The recommended design is too small for the {MIN_FORKS} forks that {name} needs."


def condition(plan: Json) -> Iterator[str]:
    """What the chance that a plan opens with depends on, if arms are coupled."""
    found = plan["coupling"]
    if not (found and found["coupled"]):
        return
    if not (arms := {name: arm for name, arm in found["arms"].items() if not arm["useless_because"]}):
        return
    rows, unit = _swapped(plan["recommended"] or plan)
    shares = {name: 1 if arm["forked"] is None else arm["forked"] for name, arm in arms.items()}
    if few := [name for name, share in shares.items() if rows * share < MIN_FORKS]:
        yield (
            f"These chances do not hold for {with_and(few)}: a coupled arm gets no verdict on cost unless it "
            f"acts in {MIN_FORKS} {unit}s, and {count(rows, unit)} are too few for that. Set coupled=false."
        )
    else:
        unknown = "" if found["runs"] else " Check that with --pilot or --trajectories, or set coupled=false."
        yield (
            f"These chances are those of arms that run apart. A coupled arm gets no verdict on cost unless "
            f"it acts in at least {MIN_FORKS} of the {count(rows, unit)}.{unknown}"
        )


def out_of_reach(setup: BenchmarkSetup) -> str | None:
    """For a coupled run: a warning if it is too small for a cost interval, however often its arms fork."""
    experiment, design = setup.experiment, setup.experiment.analysis
    size = {"tasks": len(setup.tasks), "repeats": experiment.repeats}
    rows, unit = _swapped(size | {"on_these_tasks": design.on_these_tasks})
    names = [name for name in experiment.arms if name != design.control and not _useless(setup, name)]
    if rows >= MIN_FORKS or not names:
        return None
    return (
        f"Warning: {with_and(names)} can fork in at most {count(rows, unit)}, and a cost interval for "
        f"coupled arms takes {MIN_FORKS}. For a verdict on cost, stop now with Ctrl-C, and start a new run "
        f"with more {unit}s or with coupled=false."
    )


def _swapped(design: Json) -> tuple[int, str]:
    if design["on_these_tasks"] and design["repeats"] > 1:
        return design["tasks"] * design["repeats"], "trial"
    return design["tasks"], "task"


def _useless(setup: BenchmarkSetup, name: str) -> str | None:
    experiment = setup.experiment
    if reason := apart_reason(experiment, name, setup.suite.grader, setup.provider_settings):
        return APART_REASONS[reason]
    arms = experiment.arms[name], experiment.arms[experiment.analysis.control]
    return FIRST_REQUEST if installed(*arms) and adds_other_tools(*arms) else None


def _gain(forks: list[Fork], reason: str | None) -> Json:
    """Only pairs that fork are noisy, so the gain is the fall in a pair's spend over the share that fork."""
    if reason or (forks and all(each.unshared == each.cost for each in forks)):
        return {"forked": 1.0, "shared": 0.0, "gain": 1.0, "useless_because": reason or FIRST_REQUEST}
    if not forks:
        return dict.fromkeys(("forked", "shared", "gain", "useless_because"))
    forked = sum(each.unshared > 0 for each in forks) / len(forks)
    unshared = sum(each.unshared for each in forks) / sum(each.cost for each in forks)
    gain = 2 / (1 + unshared) / forked if forked else None
    return {"forked": forked, "shared": 1 - unshared, "gain": gain, "useless_because": None}


def _recorded(stated: Assumptions) -> Iterator[list[Trajectory]]:
    """The runs in `trajectories`, or else those of a pilot's control."""
    if stated.trajectories:
        yield from by_run(read_trajectories([stated.trajectories.expanduser()]))
    elif stated.pilot and (pilot := Run(stated.pilot.expanduser())).exists:
        for outcome in pilot.outcomes:
            if outcome.trial.arm == pilot.manifest.experiment.analysis.control and outcome.solved is not None:
                yield from _traced(
                    pilot.path / Run.artifact("traces", outcome.trial, outcome.attempt, "jsonl")
                )


def _traced(path: Path) -> list[list[Trajectory]]:
    """A pilot still gives costs and noise if its traces are absent, or in a format that is not read."""
    try:
        return list(by_run(read_trajectories([path])))
    except InputError:
        return []
