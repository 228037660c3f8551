"""The three things that a holdout's report says first: what to do, why, and what next."""

from collections.abc import Iterator

from tarebench.analysis.verdict_text import percent
from tarebench.core.text import count, dollars
from tarebench.holdout.analysis.secondary import side
from tarebench.holdout.analysis.summary import HoldoutSummary, Period
from tarebench.holdout.analysis.verdict_text import telling
from tarebench.holdout.cap import ENDED
from tarebench.report.document import Opening

_NEW_STORE = "give wrap or proxy a new folder as --store"
_CHECK_QUALITY = "To learn whether it solves as many tasks, compare it on graded tasks with `tarebench run`."


def opening(summary: HoldoutSummary) -> Opening:
    if summary.choosing_cap:
        return Opening(
            ["Can't tell yet. The store is still choosing its cap, the most that one session counts for."],
            [
                f"It takes the cap from its first {ENDED} sessions that end with a cost, and never compares "
                f"those. It has recorded {count(summary.recorded, 'session')} so far."
            ],
            ["Keep working. The comparison starts by itself, and needs hundreds or thousands of sessions."],
        )
    return Opening(list(_what_to_do(summary)), list(_why(summary)), list(_what_next(summary)))


def _what_to_do(summary: HoldoutSummary) -> Iterator[str]:
    if summary.decision == "adopt":
        yield "Adopt it, if the work is as good. Treated sessions are cheaper."
    elif summary.decision == "reject":
        found = (
            "Treated sessions are dearer" if summary.cost == "dearer" else "It saves under 5%, if anything"
        )
        yield f"Reject it as a way to save money. {found}."
    elif summary.withheld == "effect_changed":
        yield "Can't tell. The effect has changed over time, so any earlier verdict is withdrawn."
    elif summary.withheld == "above_cap":
        yield "Can't tell. The spend above the cap could reverse the result, so the verdict is withheld."
    elif _free(summary):
        yield "Can't tell. No treated session cost anything, so they may have failed or gone unrecorded."
    else:
        yield {
            "cheaper": "Can't tell. Treated sessions are cheaper, but they end differently.",
            "not_attributable": "Can't tell. The treatment never acted.",
            "not_randomised": "Can't tell. The share of sessions held out does not match the rate.",
        }.get(summary.cost, "Can't tell yet. Neither a saving nor a loss is shown.")
    if not summary.anytime_valid:
        yield "This is exploratory, since the cap, method or window was chosen afterwards."
    yield "A holdout has no grades, so it does not know whether the work got better or worse."


def _free(summary: HoldoutSummary) -> bool:
    return summary.cost == "cheaper" and not summary.arms["treated"].cost_usd


def _cap_matters(summary: HoldoutSummary) -> bool:
    arms = summary.arms.values()
    return summary.withheld == "above_cap" or any(arm.above_cap_usd > 0.1 * arm.cost_usd for arm in arms)


def _why(summary: HoldoutSummary) -> Iterator[str]:
    treated, holdout = summary.arms["treated"], summary.arms["holdout"]
    if treated.mean_capped_usd is None or holdout.mean_capped_usd is None:
        yield (
            "A comparison needs sessions of known cost in both arms. "
            f"There are {treated.sessions:,} treated and {holdout.sessions:,} held out."
        )
        return
    if summary.change:
        before, after = summary.change
        day = f" ({after.started_at:%Y-%m-%d})" if after.started_at else ""
        yield (
            f"Treated sessions were {_gap(before)} up to about session {before.last:,}{day}, "
            f"and have been {_gap(after)} since."
        )
    elif summary.withheld == "effect_changed":
        yield "Later sessions contradict earlier ones, so no one figure describes them all."
    else:
        means = treated.mean_capped_usd, holdout.mean_capped_usd
        first, second = (dollars(mean, among=means) for mean in means)
        yield f"A treated session cost {first} on average, and a held-out one {second}.{_range(summary)}"
    if summary.decision != "unknown":
        yield from _turns(summary)
    yield from _saved(summary)
    if _cap_matters(summary):
        yield (
            f"That counts no session for more than {dollars(summary.settings.cap_usd)}. Above that, treated "
            f"sessions spent {dollars(treated.above_cap_usd)} "
            f"and held-out ones {dollars(holdout.above_cap_usd)}."
        )
    yield from _wide(summary)


def _change(ratio: float) -> str:
    if ratio >= 10:
        return f"{ratio:,.0f} times as dear"
    size = abs(ratio - 1)
    return f"{size:.{int(size < 0.095 or 0.99 < size < 1)}%} {'cheaper' if ratio < 1 else 'dearer'}"


def _gap(period: Period) -> str:
    return _change(period.ratio.value or 0)


def _range(summary: HoldoutSummary) -> str:
    if summary.withheld:
        return ""
    found = telling(summary.headline)
    if found.low is not None and found.high is not None:
        effect = "Up to the cap, the effect" if _cap_matters(summary) else "The true effect"
        return f" {effect} is between {_change(found.low)} and {_change(found.high)}."
    if found.high is not None:
        return f" At worst it is {_change(found.high)}, and the best case is not known yet."
    if found.low is not None:
        return f" At best it is {_change(found.low)}, and the worst case is not known yet."
    return " So far that could be chance, and the true effect could be almost anything."


def _turns(summary: HoldoutSummary) -> Iterator[str]:
    """The mechanisms whose own intervals show a change."""
    names = {"turns_per_session": "turns per session", "cost_per_turn": "cost per turn"}
    parts = [
        f"{name} {percent(found.value)}"
        for key, name in names.items()
        if (found := summary.secondary.mediators.get(key)) and found.value is not None and side(found)
    ]
    if parts:
        yield f"What changed, roughly: {', and '.join(parts)}."


def _saved(summary: HoldoutSummary) -> Iterator[str]:
    found, ends = summary.saved_usd, telling(summary.headline)
    if found is None or found.value is None:
        return
    if summary.withheld != "effect_changed" and ends.low is None and ends.high is None:
        yield "It is too early to say how many dollars it has saved."
        return

    def amount(usd: float) -> str:
        shown = f"${abs(usd):,.0f}" if abs(usd) >= 100 else dollars(abs(usd))
        return f"{shown} {'saved' if usd >= 0 else 'lost'}"

    cases = (("at worst", found.low, ends.high), ("at best", found.high, ends.low))
    known = [f"{case} {amount(usd)}" for case, usd, end in cases if usd is not None and end is not None]
    doubt = ", which may be chance" if summary.cost == "inconclusive" else ""
    prices = " at list prices" if summary.notional else ""
    within = f" ({', '.join(known)})" if known else ""
    sessions = count(summary.arms["treated"].sessions, "treated session")
    yield f"So far, over {sessions}: about {amount(found.value)}{prices}{doubt}{within}."


def _wide(summary: HoldoutSummary) -> Iterator[str]:
    arms, cap = summary.arms.values(), dollars(summary.settings.cap_usd)
    if "cap" in summary.wide_because:
        yield (
            f"The range is wide because of the cap: it allows for any session to cost {cap}, "
            "and yours cost far less."
        )
    if "open" in summary.wide_because:
        number = count(sum(arm.open for arm in arms), "open session")
        yield f"The range is wide because of {number}: it allows for each to reach the cap of {cap}."
    if "unpriced" in summary.wide_because:
        number = count(sum(arm.unpriced for arm in arms), "session")
        yield f"The range is wide because of {number} of unknown cost: it allows for the worst."


def _what_next(summary: HoldoutSummary) -> Iterator[str]:
    if summary.decision == "adopt":
        yield f"Keep the holdout running, since the effect can change. {_CHECK_QUALITY}"
    elif summary.decision == "reject":
        yield f"Turn the treatment off, unless you keep it for better work. {_CHECK_QUALITY}"
    elif summary.withheld == "effect_changed":
        yield f"Find what changed in the tool or the work. For a verdict on it as it is today, {_NEW_STORE}."
    elif summary.withheld == "above_cap":
        yield f"Look into the dearest sessions. To count them in full, {_NEW_STORE}, with a higher --cap-usd."
    elif _free(summary):
        yield "Check that treated sessions get answers, and that their cost is recorded."
    elif summary.cost == "cheaper":
        yield f"A session that fails early is cheap, so compare the endings below. {_CHECK_QUALITY}"
    elif summary.cost == "not_attributable":
        yield "Give wrap or proxy an --arm that changes these sessions."
    elif summary.cost == "not_randomised":
        yield "Check that no sessions are missing, and that each has the rate at which it was assigned."
    else:
        if "open" in summary.wide_because:
            yield "Look again when the open sessions have ended. A proxy's session ends after an idle hour."
        if "cap" in summary.wide_because:
            yield f"For a narrower range, {_NEW_STORE}, with --cap-usd {summary.suggested_cap_usd:g}."
        if "open" not in summary.wide_because or not summary.needed or summary.needed[0].more != 0:
            yield from _wait(summary)


def _days(number: int) -> str:
    return "over ten years" if number > 3650 else count(int(float(f"{number:.2g}")), "day")


def _wait(summary: HoldoutSummary) -> Iterator[str]:
    if not (wait := summary.wait):
        yield "Keep working. There are too few finished sessions to forecast the wait."
        return
    need = summary.needed[0]
    start = "If you keep this store" if "cap" in summary.wide_because else "Keep working"
    premise = f"it {'stays' if need.observed else 'is in truth'} {_change(need.ratio)}"
    premise = f"{start} and {premise}" if "cap" in summary.wide_because else f"{start}. If {premise}"
    if need.more is None:
        yield f"{premise}, no practical number of sessions will show it."
        return
    if not need.more:
        yield f"{premise}, a verdict is about due."
    elif wait.days is None:
        yield (
            f"{premise}, a verdict takes about {need.more:,} more sessions. "
            "The wait in days needs start times that span a day or more."
        )
    else:
        yield (
            f"{premise}, a verdict takes about {need.more:,} more sessions: "
            f"{_days(wait.days)} at {wait.sessions_per_day:,g} a day."
        )

    def after(sessions: int, number: int | None) -> str:
        return f"{sessions:,} more sessions" if number is None else _days(number)

    soonest = f"in {after(wait.fewest_sessions, wait.fewest_days)}" if wait.fewest_sessions else "at any time"
    if wait.most_sessions is None:
        yield f"That forecast is very unsure: it could come {soonest}, or never, since the gap may be chance."
    elif need.observed:
        latest = after(wait.most_sessions, wait.most_days)
        yield f"That forecast is rough: it could come {soonest}, or take {latest}."
    else:
        yield "That forecast is only a guess, since there are too few sessions to estimate the effect."
