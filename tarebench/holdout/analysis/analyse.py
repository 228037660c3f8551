"""The analysis of a holdout's sessions, which gives its summary."""

from collections.abc import Iterator, Sequence

import pandas as pd

from tarebench.core.errors import InputError, suggest
from tarebench.core.estimate import Estimate
from tarebench.core.ladder import Rung
from tarebench.holdout.analysis import checks, eras, outlook, over_time, secondary
from tarebench.holdout.analysis.decision import decide, saved
from tarebench.holdout.analysis.headline import finite, headline, history, needed, with_cost
from tarebench.holdout.analysis.summary import ArmSessions, Era, HoldoutSummary, Settings
from tarebench.holdout.analysis.verdict_text import with_verdict_text

LISTED_ERAS = 10


def analyse_sessions(
    sessions: pd.DataFrame, settings: Settings, fixed: Settings | None = None, notes: Sequence[str] = ()
) -> HoldoutSummary:
    """`sessions` is tidy. `fixed` is what a store fixed before its first session; a table has none."""
    frame, left_out = sessions, dict[str, int]()
    for reason, choose in _FILTERS.items():
        kept = frame[choose(frame, settings)] if len(frame) else frame
        frame, left_out[reason] = kept, len(frame) - len(kept)
    frame = secondary.prepared(frame.reset_index(drop=True), settings.cap_usd)

    spans = eras.spans(frame)
    in_eras = sum(len(span.rows) for span in spans)
    left_out |= {"earlier_era": in_eras - len(spans[-1].rows), "between_eras": len(frame) - in_eras}
    spans = spans[-LISTED_ERAS:]
    parts = [_at_one_rate(frame.iloc[span.rows], settings) for span in spans]
    now = parts[-1]
    left_out["other_rate"] = len(spans[-1].rows) - len(now)

    found = [headline(part, settings) for part in parts]
    (ratio, steady), checked = found[-1], checks.checks(now)
    change = over_time.around_change(now, settings)
    changed = bool(change) or not steady
    if changed:
        # An interval is for one constant ratio, and there is none.
        ratio = ratio.model_copy(update={"low": None, "high": None})
        found[-1] = ratio, False
    cost, decision, withheld = decide(now, ratio, checked, settings.cap_usd, changed=changed)
    all_eras = headline(_at_one_rate(frame, settings), settings)[0] if len(spans) > 1 else None
    overridden = fixed is not None and (fixed.method, fixed.cap_usd) != (settings.method, settings.cap_usd)
    summary = HoldoutSummary(
        evidence=_evidence(now if len(now) else sessions),
        imported=fixed is None,
        settings=settings,
        fixed_in_advance=fixed,
        overridden=overridden,
        anytime_valid=not overridden and settings.window_days is None,
        notional=bool(now["notional"].any()),
        treatment=now["treatment"].iloc[-1] if len(now) else "",
        holdout_rate=now["holdout_rate"].iloc[-1] if len(now) else None,
        sessions=len(now),
        recorded=len(sessions),
        left_out={reason: number for reason, number in left_out.items() if number},
        headline=ratio,
        cost=cost,
        arms=dict(_arms(now, settings.cap_usd)),
        needed=needed(now, settings),
        secondary=secondary.secondary(now, settings, ratio, all_eras),
        checks=checked,
        eras=tuple(_era(span, part, each) for span, part, (each, _) in zip(spans, parts, found, strict=True)),
        strata=tuple(secondary.strata(now, settings.alpha)),
        rollouts=tuple(
            secondary.rollout(number, parts[number - 1], parts[number], settings.alpha)
            for number, span in enumerate(spans)
            if number and span.began == "model"
        ),
        notes=tuple(notes),
        decision=decision,
        withheld=withheld,
        over_time=over_time.periods(now, settings),
        change=change,
        saved_usd=None if cost.startswith("not_") or withheld == "above_cap" else saved(now, ratio),
        choosing_cap=bool(len(sessions) and sessions["before_cap"].all()),
    )
    return with_verdict_text(
        _with_outlook(summary, now), steady=not changed, sorted_by_arm=checks.sorted_by_arm(now)
    )


def _in_window(frame: pd.DataFrame, settings: Settings) -> "pd.Series[bool]":
    if settings.window_days is None:
        return pd.Series(True, frame.index)
    return frame["started_at"].ge(frame["started_at"].max() - pd.Timedelta(days=settings.window_days))


def _same_treatment(frame: pd.DataFrame, settings: Settings) -> "pd.Series[bool]":
    names = frame["treatment"]
    if settings.treatment is not None and settings.treatment not in set(names):
        hint = suggest(settings.treatment, list(names.unique()))
        raise InputError(f"No randomised session had the treatment {settings.treatment!r}. {hint}")
    # One session started without an arm must not push a real experiment out of the report.
    tried = names[names != "plain"] if (names != "plain").any() else names
    return names.eq(tried.iloc[-1] if settings.treatment is None else settings.treatment)


def _model_priced(frame: pd.DataFrame, _: Settings) -> "pd.Series[bool]":
    """The model is fixed before the treatment acts, so leaving one out tilts neither arm."""
    known = frame["model"][~frame["unpriced"] | (frame["cost_usd"] > 0)]
    return frame["model"].isin(known) | (frame["model"] == "") | known.empty


# Each chooses by something that was settled before the session's arm could matter.
_FILTERS = {
    "outside_window": _in_window,
    "not_randomised": lambda frame, _: frame["holdout_rate"].between(0, 1, inclusive="neither"),
    "other_treatment": _same_treatment,
    "before_cap": lambda frame, _: ~frame["before_cap"],
    "unpriced_model": _model_priced,
}


def _at_one_rate(frame: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """`bernstein` compares plain means, which a change of rate would confound with time."""
    if settings.method != "bernstein" or not len(frame):
        return frame
    return frame[frame["holdout_rate"] == frame["holdout_rate"].value_counts().idxmax()]


def _evidence(frame: pd.DataFrame) -> Rung:
    if frame["simulated"].any():
        return "simulated"
    return "D" if len(frame) and frame["real"].all() else "unverified"


def _with_outlook(summary: HoldoutSummary, frame: pd.DataFrame) -> HoldoutSummary:
    """For a holdout that only lacks evidence."""
    if summary.cost != "inconclusive" or summary.withheld or summary.decision != "unknown":
        return summary
    settings = summary.settings
    causes = tuple(outlook.wide_because(frame, settings, summary.headline))
    found = {
        "wide_because": causes,
        "suggested_cap_usd": outlook.better_cap(frame, settings) if "cap" in causes else None,
        "wait": outlook.wait(frame, settings, summary.needed[0]) if summary.needed else None,
    }
    return summary.model_copy(update=found)


def _arms(frame: pd.DataFrame, cap: float) -> Iterator[tuple[str, ArmSessions]]:
    seen, endings = history(with_cost(frame), cap), checks.endings(frame)
    for name, held in (("treated", False), ("holdout", True)):
        own = frame[frame["held"] == held]
        counts = endings[endings.index.isin(own.index)].value_counts()
        arm = ArmSessions(
            sessions=len(own),
            mean_capped_usd=finite(seen.mean(held)),
            cost_usd=round(float(own["cost_usd"].sum()), 6),
            capped=int((own["cost_usd"] > cap).sum()),
            open=int(own["open"].sum()),
            unpriced=int(own["unpriced"].sum()),
            endings={str(word): int(number) for word, number in counts.items()},
            above_cap_usd=round(float((own["cost_usd"] - own["capped_usd"]).sum()), 6),
        )
        yield name, arm


def _era(span: eras.Span, frame: pd.DataFrame, ratio: Estimate) -> Era:
    return Era(
        began=span.began,
        models=span.models or tuple(filter(None, frame["model"].value_counts().index[:1])),
        started_at=over_time.started(frame),
        sessions=len(frame),
        holdout=int(frame["held"].sum()),
        ratio=ratio,
    )
