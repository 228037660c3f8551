"""What to do about each contrast. It follows from a summary's figures and from nothing else."""

from tarebench.analysis.summary import Contrast, Decision, Summary, UnknownReason
from tarebench.core.estimate import Estimate
from tarebench.stats.interval import MIN_TASKS

SMALLEST_SAVING = 0.05
"""An arm that cannot save this share of the cost per solved task is not worth adopting."""


def with_decisions(summary: Summary) -> Summary:
    """The summary with each contrast's decision, the reason for an unknown, and a trade-off's break-even."""
    contrasts = []
    for contrast in summary.contrasts:
        decision, reason = _decide(summary, contrast)
        found = {
            "decision": decision,
            "unknown_because": reason,
            "break_even_usd": _break_even(contrast) if decision == "trade_off" else None,
        }
        contrasts.append(contrast.model_copy(update=found))
    return summary.model_copy(update={"contrasts": tuple(contrasts)})


def _decide(summary: Summary, contrast: Contrast) -> tuple[Decision, UnknownReason | None]:
    if not contrast.primary:
        return "unknown", "secondary"
    if not summary.complete:
        return "unknown", "unfinished"
    if contrast.tasks < MIN_TASKS:
        return "unknown", "too_few_tasks"
    if contrast.cost == "not_attributable":
        return "unknown", "never_acted"
    if contrast.saves:
        return "adopt", None
    if contrast.quality == "inferior" or failed_gates(summary, contrast):
        return "reject", None
    if contrast.cost == "cheaper" or (contrast.cost == "dearer" and solves_more(contrast)):
        return "trade_off", None
    if all(map(_saves_too_little, contrast.ratios())) and not solves_more(contrast):
        return "reject", None
    return "unknown", _why_open(summary, contrast)


def _why_open(summary: Summary, contrast: Contrast) -> UnknownReason:
    ratio = contrast.cost_per_solved_ratio
    if {"cheaper", "dearer", "inferior"} & set(contrast.withheld):
        return "faults"
    if _saves_too_little(ratio) and not solves_more(contrast):
        return "faults"
    arms = [summary.arms[name] for name in (contrast.arm, contrast.control)]
    if any(arm.unpriced_trials == arm.trials or arm.cost_usd == 0 for arm in arms):
        return "no_costs"
    if contrast.forks and contrast.forks.too_few:
        return "few_forks"
    # With this few tasks, even the most lopsided result is within the contrast's share of the error budget.
    return "too_few_tasks" if 2.0 ** (1 - contrast.tasks) > contrast.alpha else "wide_intervals"


def _saves_too_little(ratio: Estimate) -> bool:
    return ratio.low is not None and ratio.low > 1 - SMALLEST_SAVING


def failed_gates(summary: Summary, contrast: Contrast) -> list[str]:
    """The names of the gates that void the contrast and have failed."""
    return [g.name for g in summary.gates if g.voids and g.arm == contrast.arm and g.status == "fail"]


def solve_rate_range(contrast: Contrast) -> tuple[float, float]:
    """The least and the greatest change in solve rate that the graded or the as-billed interval allows."""
    changes = [each.solve_rate_change for each in (contrast, contrast.as_billed) if each]
    if contrast.tasks < MIN_TASKS:
        return -1, 1
    return (
        min(-1 if each.low is None else each.low for each in changes),
        max(1 if each.high is None else each.high for each in changes),
    )


def solves_more(contrast: Contrast) -> bool:
    return solve_rate_range(contrast)[0] > 0


def solves_fewer(contrast: Contrast) -> bool:
    return solve_rate_range(contrast)[1] < 0


def _break_even(contrast: Contrast) -> float | None:
    """The worst change in cost per trial over the worst change in solve rate, where they pull apart."""
    change, least = contrast.cost_per_trial_change_usd, solve_rate_range(contrast)[0]
    if change is None or change.high is None:
        return None
    if contrast.cost == "cheaper":
        return change.high / least if change.high < 0 and least < 0 else None
    return change.high / least if change.high > 0 else None
