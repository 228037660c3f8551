"""A benchmark's likely and worst cost, and how often its limits cut a trial short."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import NormalDist

from tarebench.core.experiment import Arm, Limits
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Usage
from tarebench.planning.assumptions import Assumptions
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.setup.workloads import default_limits, workload

PLANNING_SHARE = 0.25
"""Of an arm's turns, if it has a `plan_model`."""
BINDING = 0.1
"""Limits bind if they are likely to cut short this share of an arm's trials."""
_RARE = 0.02
"""The share that a raised limit still cuts short."""
_TURNS_SD = 0.6
"""Of the log of a trial's calls, as in a published run of Claude Code on 100 SWE-bench Verified tasks."""


@dataclass(frozen=True)
class LikelyTrial:
    """One arm's mean trial, if nothing limits it."""

    usd: float
    turns: int | None
    """None where a pilot gives the cost, since the assumed turns then say nothing."""
    source: str
    basis: str
    cost_sd: float
    reused: int = 0
    """How many of the arm's trials an earlier run has settled."""

    def missing(self, blocks: int) -> int:
        return max(0, blocks - self.reused)

    def within(self, limits: Limits) -> float:
        """Its cost. Later turns cost more than earlier ones, so this errs on the high side."""
        return min(limits.cost_usd, self.usd * min(1, limits.steps / (self.turns or limits.steps)))

    def cut_short(self, limits: Limits) -> float:
        """Long trials are the dear ones, so the shares of the two limits are not added."""
        return max(
            _above(limits.cost_usd, self.usd, self.cost_sd), _above(limits.steps, self.turns or 0, _TURNS_SD)
        )


def assumed_for(arm: Arm, setup: BenchmarkSetup, known: Assumptions) -> Assumptions:
    """What is `known`, and for the rest what is usual of the arm's agent on these tasks."""
    return known.model_copy(
        update=workload(arm, setup.suite).assume | known.model_dump(include=known.model_fields_set)
    )


def likely_trials(
    setup: BenchmarkSetup, known: Assumptions, paid: Mapping[str, float], piloted: Mapping[str, Arm]
) -> dict[str, LikelyTrial]:
    """`paid` is the pilot's mean cost of a trial by arm, and `piloted` those arms' settings, if known."""
    arms, control = setup.experiment.arms, setup.experiment.analysis.control
    found = {}
    for name, arm in arms.items():
        assumed = assumed_for(arm, setup, known)
        usd = _trial(arm, setup.catalog, assumed)
        sd = math.hypot(assumed.task_sd, assumed.interaction_sd, assumed.run_sd)
        if not paid:
            found[name] = LikelyTrial(
                usd, assumed.turns, "assumed tokens", workload(arm, setup.suite).basis, sd
            )
            continue
        # An arm that the pilot lacks is taken to use the tokens of the pilot's control, or dearest arm.
        like = name if name in paid else control if control in paid else max(paid, key=paid.__getitem__)
        was = piloted.get(like) or arms.get(like) or arms[control]
        before = _trial(was, setup.catalog, assumed_for(was, setup, known) if was.agent else assumed)
        factor = usd / before if before else 1.0
        source = f"the pilot's {like}" + ("" if factor == 1 else ", repriced")
        found[name] = LikelyTrial(paid[like] * factor, None, source, "", sd)
    return found


def estimate_cost(setup: BenchmarkSetup, blocks: int, trials: Mapping[str, LikelyTrial]) -> Json:
    experiment, limits = setup.experiment, setup.experiment.limits
    arms = {
        name: {
            "model": experiment.arms[name].model,
            "trial_usd": trial.within(limits),
            "likely_usd": trial.within(limits) * trial.missing(blocks),
            "reused": trial.reused,
            "source": trial.source,
            "basis": trial.basis,
            "capped": trial.usd > limits.cost_usd,
            "cut_short": trial.cut_short(limits),
        }
        for name, trial in trials.items()
    }
    worst = sum(trial.missing(blocks) for trial in trials.values()) * limits.cost_usd
    return {
        "billed": setup.provider.paid,
        "likely_usd": sum(trial.within(limits) * trial.missing(blocks) for trial in trials.values()),
        "worst_usd": worst,
        "worst_with_retries_usd": worst * (1 + experiment.retries),
        "trial_limit_usd": limits.cost_usd,
        "call_room_usd": setup.call_room,
        "limits": limits.model_dump(),
        "retries": experiment.retries,
        "budget_usd": setup.config.budget_usd,
        "by_arm": arms,
    }


def raised_limits(setup: BenchmarkSetup, trials: Mapping[str, LikelyTrial]) -> Json:
    """Those limits that must rise for nearly every trial to finish. There are none unless the limits bind."""
    limits = setup.experiment.limits
    if all(trial.cut_short(limits) < BINDING for trial in trials.values()):
        return {}
    cost = max(_rarely_above(trial.usd, trial.cost_sd) for trial in trials.values())
    steps = max(_rarely_above(trial.turns or 0, _TURNS_SD) for trial in trials.values())
    enough = {
        "steps": 10 * math.ceil(steps / 10),
        "seconds": round(default_limits(setup.experiment.arms.values(), setup.suite)["seconds"]),
        "cost_usd": math.ceil(cost) if cost > 1 else math.ceil(10 * cost) / 10,
    }
    return {name: value for name, value in enough.items() if value > getattr(limits, name)}


def limit_warnings(setup: BenchmarkSetup, trials: Mapping[str, LikelyTrial]) -> list[str]:
    if not (raised := raised_limits(setup, trials)):
        return []
    limits = setup.experiment.limits
    shares = {name: share for name, trial in trials.items() if (share := trial.cut_short(limits)) >= BINDING}
    low = " or ".join(f"limits.{name}={getattr(limits, name):g}" for name in raised if name != "seconds")
    return [
        f"Some {max(shares.values()):.0%} of the trials of {', '.join(shares)} are likely to be cut short by "
        f"{low}. That favours whichever arm needs less, and can change the verdict. "
        f"Set {' '.join(f'limits.{name}={value}' for name, value in raised.items())}"
    ]


def _above(limit: float, mean: float, sd: float) -> float:
    """The share of a lognormal that exceeds `limit`."""
    if not (mean and sd):
        return float(mean > limit)
    return NormalDist().cdf(math.log(mean / limit) / sd - sd / 2)


def _rarely_above(mean: float, sd: float) -> float:
    return mean * math.exp(sd * (NormalDist().inv_cdf(1 - _RARE) - sd / 2))


def _trial(arm: Arm, catalog: Catalog, assumed: Assumptions) -> float:
    cached, turns = arm.agent.get("caching") is not False, assumed.turns

    def thread(name: str, turns: int) -> float:
        """A history that grows each turn, and is cached once it is long enough."""
        model, today = catalog.models[catalog.resolve(name)], datetime.now(UTC).date()
        total, read = 0.0, 0
        for turn in range(turns):
            prompt = assumed.prompt_tokens + turn * (assumed.output_tokens + assumed.tool_tokens)
            usage = Usage(input=prompt, output=assumed.output_tokens)
            if cached and prompt >= model.min_cacheable:
                usage = Usage(cache_read=read, cache_write_5m=prompt - read, output=assumed.output_tokens)
                read = prompt
            total += sum(model.dollars(usage, today).values())
        return total

    planning = max(1, round(turns * PLANNING_SHARE)) if arm.plan_model else 0
    first = thread(arm.plan_model or arm.model, planning) + thread(arm.model, turns - planning)
    return first + ((1 - assumed.solve_rate) * thread(arm.rework.model, turns) if arm.rework else 0.0)
