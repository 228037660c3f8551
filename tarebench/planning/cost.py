"""What a benchmark is likely to cost, and what it can cost at worst."""

from collections.abc import Mapping
from datetime import UTC, datetime

from tarebench.core.experiment import Arm
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Usage
from tarebench.planning.assumptions import Assumptions
from tarebench.setup.benchmark import BenchmarkSetup

PLANNING_SHARE = 0.25
"""Of an arm's turns, if it has a `plan_model`."""


def estimate_cost(
    setup: BenchmarkSetup,
    blocks: int,
    assumed: Assumptions,
    paid: Mapping[str, float],
    piloted: Mapping[str, Arm],
) -> Json:
    """`paid` is the pilot's mean cost of a trial by arm, and `piloted` those arms' settings, if known."""
    experiment, limit = setup.experiment, setup.experiment.limits.cost_usd
    turns, control = min(assumed.turns, experiment.limits.steps), experiment.analysis.control
    arms = {}
    for name, arm in experiment.arms.items():
        trial, source = _trial(arm, setup.catalog, assumed, turns), "assumed tokens"
        if paid:
            # An arm that the pilot lacks is taken to use the tokens of the pilot's control, or dearest arm.
            like = name if name in paid else control if control in paid else max(paid, key=paid.__getitem__)
            was = piloted.get(like) or experiment.arms.get(like) or experiment.arms[control]
            before = _trial(was, setup.catalog, assumed, turns)
            factor = trial / before if before else 1.0
            trial, source = paid[like] * factor, f"the pilot's {like}" + ("" if factor == 1 else ", repriced")
        arms[name] = {
            "model": arm.model,
            "trial_usd": min(trial, limit),
            "likely_usd": min(trial, limit) * blocks,
            "source": source,
            "capped": trial > limit,
        }
    worst = blocks * len(arms) * limit
    return {
        "billed": setup.provider.paid,
        "likely_usd": sum(arm["likely_usd"] for arm in arms.values()),
        "worst_usd": worst,
        "worst_with_retries_usd": worst * (1 + experiment.retries),
        "trial_limit_usd": limit,
        "retries": experiment.retries,
        "budget_usd": setup.config.budget_usd,
        "by_arm": arms,
    }


def _trial(arm: Arm, catalog: Catalog, assumed: Assumptions, turns: int) -> float:
    cached = arm.agent.get("caching") is not False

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
