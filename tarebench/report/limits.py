"""The warning that a run's limits cut many of its trials short."""

from tarebench.analysis.summary import Summary
from tarebench.core.endings import Ending
from tarebench.core.experiment import Limits

NOTABLE = 0.05
"""Of an arm's trials."""
LIMIT_ENDINGS = {Ending.STEP_LIMIT: "steps", Ending.TIME_LIMIT: "seconds", Ending.COST_LIMIT: "cost_usd"}


def cut_short(summary: Summary, limits: Limits | None) -> list[str]:
    """With the run's `limits`, it says what to set them to."""
    arms = summary.arms
    cut = {name: sum(arm.endings.get(ending, 0) for ending in LIMIT_ENDINGS) for name, arm in arms.items()}
    if not any(cut[name] and cut[name] >= NOTABLE * arm.trials for name, arm in arms.items()):
        return []
    counts = ", ".join(f"{cut[name]:,} of {arm.trials:,} in {name}" for name, arm in arms.items())
    hit = [
        key for ending, key in LIMIT_ENDINGS.items() if any(arm.endings.get(ending) for arm in arms.values())
    ]
    remedy = "higher limits"
    if limits:
        remedy = " ".join(f"limits.{key}={3 * getattr(limits, key):.10g}" for key in hit)
    return [
        f"Limits cut trials short: {counts}. That hides cost and loses solves, so the result may not hold "
        f"without them. Unless you work under such limits, start a new run with {remedy}"
    ]
