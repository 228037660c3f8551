"""The holdout's verdict and warnings in sentences, generated from the summary's figures."""

from collections.abc import Iterator

from tarebench.analysis.verdict_text import SIMULATED, figure, percent
from tarebench.core.estimate import Estimate
from tarebench.core.text import count, dollars, plain
from tarebench.holdout.analysis.summary import HoldoutSummary

LEFT_OUT = {
    "outside_window": "outside the window",
    "not_randomised": "not randomised (a holdout rate of 0 or 1)",
    "other_treatment": "under another treatment (see --treatment)",
    "before_cap": "begun before the store chose its cap",
    "unpriced_model": "on a model with no price",
    "earlier_era": "in earlier eras",
    "between_eras": "between a silent change and its alarm",
    "other_rate": "at another holdout rate, which bernstein cannot mix",
}
_READINGS = {
    "cheaper": "Treated sessions are cheaper",
    "dearer": "Treated sessions are dearer",
    "inconclusive": "Inconclusive",
    "not_attributable": "Not attributable: the treatment never acted, so any gap is noise",
    "not_randomised": "No verdict: the split does not match the holdout rate",
    "effect_changed": "No verdict: the effect has changed",
    "above_cap": "No verdict: the spend above the cap could reverse it",
}


def telling(ratio: Estimate) -> Estimate:
    """Without an end that is too far out to tell a reader anything."""
    value, low, high = 1 if ratio.value is None else ratio.value, ratio.low, ratio.high
    low = None if low is not None and low < min(0.05, value / 3) else low
    high = None if high is not None and high > max(10, value * 3) else high
    return ratio.model_copy(update={"low": low, "high": high})


def ratio_text(ratio: Estimate) -> str:
    found = telling(ratio)
    if found.value is None:
        return "too little data"
    if found.low is None and found.high is None:
        return f"{percent(found.value)} (no useful range)"
    return figure(found, percent)


def with_verdict_text(summary: HoldoutSummary, *, steady: bool, sorted_by_arm: bool) -> HoldoutSummary:
    warnings = list(_warnings(summary))
    if not steady:
        warnings.append("No one ratio fits these sessions: the effect, or the level of cost, has changed.")
    if sorted_by_arm:
        warnings.append(
            "All of one arm comes before all of the other. The interval holds only for sessions that "
            "were randomised, in order of assignment."
        )
    verdict = "\n".join(map(plain, _lines(summary)))
    return summary.model_copy(update={"verdict": verdict, "warnings": tuple(warnings)})


def _lines(summary: HoldoutSummary) -> Iterator[str]:
    if not summary.recorded:
        yield "No sessions yet. Start one with `tarebench wrap -- COMMAND` or `tarebench proxy`."
        return
    settings, era = summary.settings, summary.eras[-1]
    if summary.evidence == "simulated":
        yield SIMULATED
    if summary.overridden and (fixed := summary.fixed_in_advance):
        yield (
            f"Exploratory: {fixed.method} with a cap of {dollars(fixed.cap_usd)} was fixed in advance, "
            "and a method or cap chosen afterwards carries no guarantee."
        )
    if settings.window_days:
        yield (
            f"A fixed-sample look at the last {settings.window_days:g} days of sessions: "
            "it holds for one look, not for a window that slides."
        )
    yield _headline(summary)
    if era.began != "start":
        cause = f"{', '.join(era.models)} came into use"
        cause = "the holdout's cost shifted with no change of model" if era.began == "silent" else cause
        day = f" on {era.started_at:%Y-%m-%d}" if era.started_at else ""
        yield f"This compares within the current era only, which began{day} after {cause}."


def _headline(summary: HoldoutSummary) -> str:
    treated, holdout = summary.arms["treated"].sessions, summary.arms["holdout"].sessions
    head, settings = _READINGS[summary.withheld or summary.cost], summary.settings
    if not summary.sessions:
        return f"{head}. None of the {count(summary.recorded, 'recorded session')} can be compared."
    if not (treated and holdout):
        missing = "held out" if treated else "treated"
        return f"{head}. No session has been {missing} yet, of {summary.sessions:,}."
    if summary.withheld == "effect_changed" and summary.headline.value is not None:
        return (
            f"{head}. The average of {percent(summary.headline.value)}, over {treated:,} treated and "
            f"{holdout:,} held out, mixes different effects and has no interval."
        )
    level = f"{1 - settings.alpha:.0%} {settings.method} interval"
    return (
        f"{head}. Mean cost per session, capped at {dollars(settings.cap_usd)}: "
        f"{ratio_text(summary.headline)}, over {treated:,} treated and {holdout:,} held out "
        f"({level}{', valid at every look' if summary.anytime_valid else ''})."
    )


def _warnings(summary: HoldoutSummary) -> Iterator[str]:
    checks, arms = summary.checks, summary.arms.values()
    if not checks.split_matches:
        yield (
            f"{summary.arms['holdout'].sessions:,} of {summary.sessions:,} sessions were held out, where the "
            f"rate gives about {checks.expected_holdout:,.0f}. Sessions are missing, or the rate is wrong."
        )
    if not checks.endings_match:
        yield "The arms end differently. A session that fails early is cheap, and is no saving."
    if unpriced := sum(arm.unpriced for arm in arms):
        yield (
            f"The cost of {count(unpriced, 'session')} is not fully known. The value uses what is known, "
            "and the interval allows for the most that each can have cost."
        )
    if (capped := sum(arm.capped for arm in arms)) > 0.1 * summary.sessions:
        yield f"{count(capped, 'session')} passed the cap, so the headline can differ from the bill."


def notes(summary: HoldoutSummary) -> Iterator[str]:
    yield from summary.notes
    if summary.left_out:
        parts = (f"{number:,} {LEFT_OUT[reason]}" for reason, number in summary.left_out.items())
        yield f"Left out of {count(summary.recorded, 'session')}: {'; '.join(parts)}."
    if any(arm.open for arm in summary.arms.values()):
        yield "An open session counts at its cost so far, and the interval allows for it to reach the cap."
    if summary.notional:
        yield "The dollars are notional: list prices of work paid for by subscription."
