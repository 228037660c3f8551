"""Simulated histories of sessions with a known truth, and what each kind of scenario measures on one."""

import math
from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy.special import ndtr

from tarebench.core.models import Frozen
from tarebench.holdout.analysis import METHODS, eras
from tarebench.stats import cuped, cusum
from tarebench.stats.history import Codes, Flags, History, earlier, project_level
from tarebench.stats.interval import Floats

ALPHA = 0.05
_TURNS = 20
_LOOKS = 20

Rate = Annotated[float, Field(gt=0, lt=1)]
Spread = Annotated[float, Field(ge=0, le=5)]
Factor = Annotated[float, Field(ge=0.01, le=100)]
Asks = Literal["errors", "speed", "power", "mixture", "reasks", "rollout", "cuped", "cusum"]


class Draw(NamedTuple):
    history: History
    uncapped: Floats
    late: Flags


class SessionWorld(Frozen):
    """Turns are round(20 × lognormal(turns_sd)), and cost is turns × a price × a mean-one lognormal."""

    sessions: int = Field(default=4000, ge=100, le=2_000_000)
    rate: Rate = 0.05
    ratio: Factor = 1.0
    """What the treatment multiplies a cost by, before the cap."""
    log_sd: float = Field(default=1.0, gt=0, le=5)
    turns_sd: Spread = 0.3
    usd_per_turn: float = Field(default=7.5, gt=0)
    cap_usd: float = Field(default=500, gt=0)
    projects: PositiveInt = 1
    project_sd: Spread = 0.0
    late_turns: Factor = 1.0
    """Multiplies both arms' turns in the second half, as a new model might."""
    late_rate: Rate | None = None
    announced: bool = False
    """Whether the model's name changes then."""
    reasks: float = Field(default=0.0, ge=0, le=1)
    """The chance that a treated session has a second task."""

    def draw(self, rng: np.random.Generator) -> Draw:
        n = self.sessions
        late = np.arange(n) >= n // 2
        rate = np.where(late, self.late_rate or self.rate, self.rate)
        held = rng.random(n) < rate
        turns = _TURNS * np.where(late, self.late_turns, 1.0)
        if self.turns_sd:
            turns *= rng.lognormal(0, self.turns_sd, n)
        cost = self.usd_per_turn * turns.round().clip(min=1) * np.where(held, 1.0, self.ratio)
        cost *= rng.lognormal(-(self.log_sd**2) / 2, self.log_sd, n)
        project: Codes | None = None
        if self.projects > 1:
            project = rng.integers(self.projects, size=n)
            cost *= rng.lognormal(0, self.project_sd, self.projects)[project]
        return Draw(History(cost.clip(max=self.cap_usd), held, rate, self.cap_usd, None, project), cost, late)

    def moment(self, factor: float, power: int = 1) -> float:
        """The exact mean of a power of the capped cost, with one project and no change."""
        turns, chances = np.array([float(_TURNS)]), np.ones(1)
        if self.turns_sd:
            turns = np.arange(1.0, 5000)
            below = ndtr(np.log((turns[:-1] + 0.5) / _TURNS) / self.turns_sd)
            chances = np.diff(below, prepend=0, append=1)
        sd = self.log_sd
        centre = np.log(factor * self.usd_per_turn * turns) - sd**2 / 2
        z = (math.log(self.cap_usd) - centre) / sd
        under = np.exp(power * centre + (power * sd) ** 2 / 2) * ndtr(z - power * sd)
        return float(chances @ (under + self.cap_usd**power * ndtr(-z)))

    @property
    def truth(self) -> float:
        """The ratio of the capped means."""
        return self.moment(self.ratio) / self.moment(1)

    def forecast(self, method: str) -> float:
        mean = self.moment(1)
        sd = math.sqrt(max(self.moment(1, 2) - mean**2, 0))
        return METHODS[method].needed(self.truth, mean, sd, self.rate, self.cap_usd, ALPHA)


Measured = dict[str, float]
Measure = Callable[[np.random.Generator], Measured]


def _errors(world: SessionWorld) -> Measure:
    """Whether the interval ever, after any session, left out the truth."""
    truth = world.truth
    # The report never gives bernstein sessions at two rates.
    methods = ["betting"] if world.late_rate else list(METHODS)

    def measure(rng: np.random.Generator) -> Measured:
        history = world.draw(rng).history
        found = {name: METHODS[name](history, ALPHA) for name in methods}
        return {name: each.below(truth)[-1] or each.above(truth)[-1] for name, each in found.items()}

    return measure


def _shown(world: SessionWorld, rng: np.random.Generator) -> dict[str, Flags]:
    history = world.draw(rng).history
    found = {name: method(history, ALPHA) for name, method in METHODS.items()}
    return {name: each.below(1) if world.ratio < 1 else each.above(1) for name, each in found.items()}


def _speed(world: SessionWorld, rng: np.random.Generator) -> Measured:
    """A search that ran out counts as the whole history."""
    return {name: min((~shown).sum() + 1, world.sessions) for name, shown in _shown(world, rng).items()}


def _power(world: SessionWorld, rng: np.random.Generator) -> Measured:
    return {name: shown[-1] for name, shown in _shown(world, rng).items()}


def _mixture(world: SessionWorld, rng: np.random.Generator) -> Measured:
    """Whether it excluded 1 at any of its looks: on whole costs, as published, and capped, as reported."""
    history, uncapped, _ = world.draw(rng)

    def alarm(cost: Floats) -> bool:
        looks = (world.sessions * look // _LOOKS for look in range(1, _LOOKS + 1))
        found = (cuped.contrast(cost[:n], history.held[:n], history.rate[:n]) for n in looks)
        return any(each.e_value >= 1 / ALPHA for each in found if each)

    return {"uncapped": alarm(uncapped), "capped": alarm(history.cost)}


def _reasks(world: SessionWorld, rng: np.random.Generator) -> Measured:
    history, uncapped, _ = world.draw(rng)
    tasks = np.where(~history.held & (rng.random(world.sessions) < world.reasks), 2.0, 1.0)
    per_task = cuped.contrast(uncapped, history.held, history.rate, bottom=tasks)
    return {
        "per_session": history.ratio - 1,
        "per_task": math.expm1(per_task.value) if per_task else math.nan,
    }


def _rollout(world: SessionWorld, rng: np.random.Generator) -> Measured:
    """The report's own eras, then the current one's headline against the ratio before the cap."""
    history, uncapped, late = world.draw(rng)
    columns = {"arm": np.where(history.held, "holdout", "treated"), "cost_usd": uncapped}
    columns["model"] = np.where(late & world.announced, "model-2", "model-1")
    spans = eras.spans(pd.DataFrame(columns).assign(open=False, unpriced=False))
    now = spans[-1].rows
    current = History(history.cost[now], history.held[now], history.rate[now], history.cap)
    found = {name: method(current, ALPHA) for name, method in METHODS.items()}
    before, after = (uncapped[~history.held & half].mean() for half in (~late, late))
    return {
        "before_after": after / before - 1,
        "bias": current.ratio - world.ratio,
        "new_era": len(spans) > 1,
    } | {name: bool(each.below(1).any()) for name, each in found.items()}


def _cuped(world: SessionWorld, rng: np.random.Generator) -> Measured:
    """The share of the variance removed: as published, by the log of the project's level, and as reported."""
    history, uncapped, _ = world.draw(rng)
    project = np.zeros(world.sessions, np.intp) if history.project is None else history.project

    def removed(cost: Floats, covariate: Floats) -> float:
        plain, adjusted = (
            cuped.contrast(cost, history.held, history.rate, covariate=x) for x in (None, covariate)
        )
        return 1 - adjusted.variance / plain.variance if plain and adjusted else math.nan

    seen = earlier(np.ones(world.sessions), project)
    logs = np.log(earlier(uncapped, project)[seen > 0] / seen[seen > 0])
    log_level = np.zeros(world.sessions)
    log_level[seen > 0] = logs - logs.mean()
    return {
        "log_level": removed(uncapped, log_level),
        "level": removed(history.cost, project_level(history.cost, project)),
    }


def _cusum(world: SessionWorld, rng: np.random.Generator) -> Measured:
    points = rng.standard_normal(world.sessions)
    return {f"h{h}": any(cusum.changes(points, h=h)) for h in (8, 12)}


def measurer(asks: Asks, world: SessionWorld) -> Measure:
    if asks == "errors":
        return _errors(world)
    measure = {"speed": _speed, "power": _power, "mixture": _mixture, "reasks": _reasks}
    measure |= {"rollout": _rollout, "cuped": _cuped, "cusum": _cusum}
    return lambda rng: measure[asks](world, rng)
