"""From the headline to a verdict on cost, a decision, and the dollars saved."""

import math

import pandas as pd

from tarebench.core.estimate import Estimate
from tarebench.holdout.analysis.headline import finite, history, with_cost
from tarebench.holdout.analysis.secondary import side
from tarebench.holdout.analysis.summary import Checks, Cost, Decision, Withheld

WORTHWHILE = 0.95
"""A treatment whose interval lies above this ratio saves too little to keep."""


def decide(
    frame: pd.DataFrame, ratio: Estimate, checked: Checks, cap: float, *, changed: bool
) -> tuple[Cost, Decision, Withheld | None]:
    if not checked.split_matches:
        return "not_randomised", "unknown", None
    actions = frame["actions"][~frame["held"]]
    if len(actions) and (actions == 0).all():
        return "not_attributable", "unknown", None
    if changed:
        return "inconclusive", "unknown", "effect_changed"
    if side(ratio) < 0 and ratio.high is not None:
        if _with_excess(frame, cap, ratio.high, cheaper=True) >= 1:
            return "inconclusive", "unknown", "above_cap"
        # A session that fails early is cheap, and is no saving. Nor is a cost that went unrecorded.
        sound = checked.endings_match and frame["cost_usd"][~frame["held"]].any()
        return "cheaper", "adopt" if sound else "unknown", None
    if ratio.low is None or ratio.low <= WORTHWHILE:
        return "inconclusive", "unknown", None
    low = _with_excess(frame, cap, ratio.low, cheaper=False)
    if side(ratio) > 0:
        return ("dearer", "reject", None) if low > 1 else ("inconclusive", "unknown", "above_cap")
    return ("inconclusive", "reject", None) if low > WORTHWHILE else ("inconclusive", "unknown", "above_cap")


def _with_excess(frame: pd.DataFrame, cap: float, end: float, *, cheaper: bool) -> float:
    """An end of the interval, with each arm's spend above the cap put back.

    The spend that supports the verdict, the holdout's for `cheaper` and otherwise the treated arm's,
    counts for two standard errors less than was seen.
    """
    frame = with_cost(frame)
    seen, excess = history(frame, cap), {}
    for held in (False, True):
        own = seen.held == held
        above = (frame["cost_usd"].to_numpy() - seen.cost)[own]
        shares = seen.weights[own] / seen.weights[own].sum()
        mean = float(shares @ above)
        error = math.hypot(*(shares * (above - mean)))
        excess[held] = max(mean - 2 * error, 0) if held == cheaper else mean
    holdout = seen.mean(True)
    if not holdout:
        return math.inf if not excess[True] else end
    return (end * holdout + excess[False]) / (holdout + excess[True])


def saved(frame: pd.DataFrame, ratio: Estimate) -> Estimate:
    """What the treated sessions would have cost untreated, less what they did cost, both capped."""
    spent = float(frame["capped_usd"][~frame["held"]].sum())
    value, low, high = (
        finite(spent / end - spent) if end else None for end in (ratio.value, ratio.high, ratio.low)
    )
    return Estimate(value=value, low=low, high=high, method=ratio.method)
