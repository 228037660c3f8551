"""The one mechanism that turns a design's gates into pass, fail or undecided."""

import math
from collections.abc import Sequence

from tarebench.analysis.summary import CheckResult, Effect, GateResult, Status
from tarebench.core.design import Check, Gate, Pair
from tarebench.core.estimate import Estimate
from tarebench.stats.interval import MIN_TASKS

_UNDECIDED = {"status": "undecided"}
_ROUNDING = 1e-12
"""A figure that equals its threshold meets it, whatever the last bit of a division says."""


def evaluate(
    gate: Gate, pair: Pair, effect: Effect, attributable: bool, others: Sequence[Effect] = ()
) -> GateResult:
    """On the graded trials' `effect`. A pass or a failure stands only if the `others` give it too."""
    graded, *rest = results = [_evaluate(gate, pair, each, attributable) for each in (effect, *others)]
    checks = tuple(
        check if all(other.status == check.status for other in same) else check.model_copy(update=_UNDECIDED)
        for check, *same in zip(*(result.checks for result in results), strict=True)
    )
    if any(other.status != graded.status for other in rest):
        withheld = None if graded.status == "undecided" else graded.status
        return graded.model_copy(
            update=_UNDECIDED | {"checks": checks, "settled": False, "withheld": withheld}
        )
    return graded.model_copy(update={"checks": checks, "settled": all(each.settled for each in results)})


def _evaluate(gate: Gate, pair: Pair, effect: Effect, attributable: bool) -> GateResult:
    checks, hopeless = [], False
    for check in gate.require:
        found: Estimate = getattr(effect, check.metric)
        by_interval = status_of(check, found.low, found.high) if effect.tasks >= MIN_TASKS else "undecided"
        status = by_interval
        if check.bound == "value" and found.value is not None:
            status = status_of(check, found.value, found.value)
        if check.metric == "cost_per_solved_ratio" and not attributable:
            # A gap that nothing in the arm can have caused earns it nothing.
            status = by_interval = "fail"
        hopeless |= by_interval == "fail"
        checks.append(CheckResult(**dict(check), estimate=found, status=status))
    statuses = {check.status for check in checks}
    return GateResult(
        name=gate.name,
        arm=pair.arm,
        control=pair.control,
        categories=gate.categories,
        tasks=effect.tasks,
        status="fail" if "fail" in statuses else "undecided" if "undecided" in statuses else "pass",
        checks=tuple(checks),
        voids=gate.voids,
        decides=gate.decides,
        settled=hopeless or statuses == {"pass"},
    )


def status_of(check: Check, low: float | None, high: float | None) -> Status:
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    floor = -math.inf if check.at_least is None else check.at_least - _ROUNDING
    ceiling = math.inf if check.at_most is None else check.at_most + _ROUNDING
    if floor <= low and high <= ceiling:
        return "pass"
    return "fail" if high < floor or low > ceiling else "undecided"
