"""What explains the headline or cross-checks it. All of it is approximate, and uses settled sessions only."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from tarebench.core.estimate import Estimate
from tarebench.holdout.analysis.headline import UNKNOWN, estimate, finite, headline, history
from tarebench.holdout.analysis.summary import Rollout, Secondary, Settings, Stratum
from tarebench.stats import cuped
from tarebench.stats.history import project_level
from tarebench.stats.mixture import LogRatio

MEDIATORS = {
    "turns_per_session": ("turns", None),
    "tasks_per_session": ("tasks", None),
    "cost_per_task": ("cost_usd", "tasks"),
    "cost_per_turn": ("cost_usd", "turns"),
    "rework_per_session": ("rework", None),
    "tokens_per_subagent_task": ("subagent_tokens", "subagent_tasks"),
}
MIN_SUBAGENT_TASKS = 20
LISTED_STRATA = 20
_FEWEST_TO_RESAMPLE = 5


def prepared(frame: pd.DataFrame, cap: float) -> pd.DataFrame:
    """With the columns that `contrast` needs. A project's level draws on earlier eras too."""
    frame = frame.assign(
        settled=~frame["open"] & ~frame["unpriced"],
        held=frame["arm"] == "holdout",
        capped_usd=frame["cost_usd"].clip(upper=cap),
        stratum=frame.groupby(["model", "client"], sort=False).ngroup(),
    )
    known = frame[frame["settled"] & (frame["project"] != "")]
    level = project_level(known["capped_usd"].to_numpy(), pd.factorize(known["project"])[0])
    return frame.assign(level=pd.Series(level, known.index).reindex(frame.index, fill_value=1.0))


def contrast(
    frame: pd.DataFrame, top: str = "capped_usd", bottom: str | None = None, *, adjust: bool = True
) -> LogRatio | None:
    kept = (frame["settled"] & frame[top].notna() & frame[bottom or top].notna()).to_numpy()

    def column(name: str) -> np.ndarray:
        return frame[name].to_numpy()[kept]

    return cuped.contrast(
        column(top),
        column("held"),
        column("holdout_rate"),
        bottom=column(bottom) if bottom else None,
        stratum=column("stratum"),
        covariate=column("level") if adjust else None,
    )


def _mixture(found: LogRatio | None, alpha: float) -> Estimate:
    return estimate(found.interval(alpha) if found else UNKNOWN, "normal mixture")


def secondary(
    frame: pd.DataFrame, settings: Settings, main: Estimate, all_eras: Estimate | None
) -> Secondary:
    settled = frame[frame["settled"]]
    seen, resampled = history(settled, settings.cap_usd), UNKNOWN
    if min(seen.held.sum(), (~seen.held).sum()) >= _FEWEST_TO_RESAMPLE and math.isfinite(seen.ratio):
        resampled = seen.bootstrap(np.random.default_rng(0), settings.alpha)
    bootstrap = estimate(resampled, "percentile bootstrap")
    pooled, plain = contrast(frame), contrast(frame, adjust=False)
    adjusted = pooled and plain and pooled.variance < plain.variance
    return Secondary(
        bootstrap=bootstrap,
        bootstrap_disagrees=bootstrap.value is not None and side(bootstrap) != side(main),
        settled=headline(settled, settings)[0] if len(settled) < len(frame) else None,
        all_eras=all_eras,
        pooled=_mixture(pooled, settings.alpha),
        e_value=finite(pooled.e_value) if pooled else None,
        variance_removed=finite(1 - pooled.variance / plain.variance)
        if pooled and plain and adjusted
        else None,
        mediators=dict(_mediators(settled, settings.alpha)),
        holdout_cost_usd=_holdout_cost(float(frame["capped_usd"][frame["held"]].sum()), main),
    )


def side(ratio: Estimate) -> int:
    """-1 if the interval lies below 1, 1 if it lies above, and 0 if it holds 1."""
    return -1 if ratio.high is not None and ratio.high < 1 else int((ratio.low or 0) > 1)


def _mediators(settled: pd.DataFrame, alpha: float) -> Iterator[tuple[str, Estimate]]:
    for name, (top, bottom) in MEDIATORS.items():
        if settled[top].isna().all() or settled[bottom or top].isna().all():
            continue
        few = bottom == "subagent_tasks" and settled.groupby("held")[bottom].sum().min() < MIN_SUBAGENT_TASKS
        yield name, _mixture(None if few else contrast(settled, top, bottom), alpha)


def _holdout_cost(spent: float, ratio: Estimate) -> Estimate:
    value, low, high = (
        None if end is None else finite(spent * (1 - end)) for end in (ratio.value, ratio.high, ratio.low)
    )
    return Estimate(value=value, low=low, high=high, method=ratio.method)


def strata(frame: pd.DataFrame, alpha: float) -> Iterator[Stratum]:
    """The largest first."""
    for code in frame["stratum"].value_counts().index[:LISTED_STRATA]:
        own = frame[frame["stratum"] == code]
        yield Stratum(
            model=own["model"].iloc[0],
            client=own["client"].iloc[0],
            sessions=len(own),
            holdout=int(own["held"].sum()),
            ratio=_mixture(contrast(own), alpha),
        )


def rollout(era: int, before: pd.DataFrame, after: pd.DataFrame, alpha: float) -> Rollout:
    def change(held: bool) -> float | None:
        was, now = (
            part["cost_usd"][part["settled"] & (part["held"] == held)].mean() for part in (before, after)
        )
        return finite(now / was) if was else None

    old, new = contrast(before), contrast(after)
    return Rollout(
        era=era,
        before_after=change(False),
        holdout_change=change(True),
        difference_in_differences=_mixture(new.over(old) if old and new else None, alpha),
    )
