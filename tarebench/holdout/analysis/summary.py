"""What `tarebench ab --json` prints. Every ratio is treated over holdout."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from tarebench.core.estimate import Estimate
from tarebench.core.ladder import Rung
from tarebench.core.models import Frozen, Json, Stored

Cost = Literal["cheaper", "dearer", "inconclusive", "not_attributable", "not_randomised"]
Decision = Literal["adopt", "reject", "unknown"]
Withheld = Literal["effect_changed", "above_cap"]
WideBecause = Literal["cap", "open", "unpriced"]


class Settings(Frozen):
    method: Literal["betting", "bernstein"] = "betting"
    cap_usd: float = Field(default=500.0, ge=1e-6, le=1e9)
    alpha: float = Field(default=0.05, gt=0, lt=1)
    window_days: float | None = Field(default=None, gt=0, le=36500)
    treatment: str | None = None
    """By default, the latest randomised session's."""


class ArmSessions(Frozen):
    """The sessions that the headline counts."""

    sessions: int
    mean_capped_usd: float | None
    cost_usd: float
    """Known, and not capped."""
    capped: int
    open: int
    unpriced: int
    endings: dict[str, int]
    above_cap_usd: float = 0.0
    """The part of `cost_usd` that the cap leaves out."""


class Need(Frozen):
    """About how many sessions would tell this true ratio from 1. None if no practical number would."""

    ratio: float
    observed: bool
    sessions: int | None
    more: int | None


class Wait(Frozen):
    """The further wait for the first of `needed`. The most is None if a verdict may never come."""

    fewest_sessions: int | None
    most_sessions: int | None
    sessions_per_day: float | None
    """None, as are the days, unless the start times span a day."""
    days: int | None
    fewest_days: int | None
    most_days: int | None


class Period(Frozen):
    """Consecutive sessions of the current era, numbered from 1."""

    first: int
    last: int
    started_at: datetime | None
    ratio: Estimate
    """Of the settled ones. It is approximate, and no claim."""


class Era(Frozen):
    began: Literal["start", "model", "silent"]
    models: tuple[str, ...]
    """Those that began it, or for the others the commonest."""
    started_at: datetime | None
    sessions: int
    holdout: int
    ratio: Estimate


class Stratum(Frozen):
    model: str
    client: str
    sessions: int
    holdout: int
    ratio: Estimate


class Rollout(Frozen):
    """Across the start of an era that a model began. Each is after over before."""

    era: int
    before_after: float | None
    """Of the treated arm alone: what a comparison with no holdout would report."""
    holdout_change: float | None
    difference_in_differences: Estimate


class Secondary(Frozen):
    """None of these is a claim, and they share no error budget."""

    bootstrap: Estimate
    bootstrap_disagrees: bool
    settled: Estimate | None
    """The headline without open and unpriced sessions, where there are any."""
    all_eras: Estimate | None = None
    """The headline over every era, where there are several. It assumes one ratio for them all."""
    pooled: Estimate
    e_value: float | None
    variance_removed: float | None
    """By CUPED."""
    mediators: dict[str, Estimate]
    holdout_cost_usd: Estimate
    """What the held-out sessions cost beyond what they would have cost treated."""


class Checks(Frozen):
    expected_holdout: float
    split_p: float | None
    split_matches: bool
    endings_p: float | None
    endings_match: bool


class HoldoutSummary(Stored):
    evidence: Rung
    imported: bool
    settings: Settings
    fixed_in_advance: Settings | None
    """The store's own settings. None for a table from elsewhere."""
    overridden: bool
    anytime_valid: bool
    notional: bool
    treatment: str
    holdout_rate: float | None
    """The latest counted session's."""
    sessions: int
    """In the headline. With `left_out`, it adds up to `recorded`."""
    recorded: int
    left_out: dict[str, int]
    headline: Estimate
    cost: Cost
    arms: dict[str, ArmSessions]
    needed: tuple[Need, ...]
    secondary: Secondary
    checks: Checks
    eras: tuple[Era, ...]
    strata: tuple[Stratum, ...]
    rollouts: tuple[Rollout, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    verdict: str = ""
    decision: Decision = "unknown"
    """On cost alone, since a holdout has no grades."""
    withheld: Withheld | None = None
    """Why `cost` is inconclusive whatever the interval says."""
    over_time: tuple[Period, ...] = ()
    change: tuple[Period, ...] = ()
    """Before and after the likeliest change of the effect, where one was located."""
    saved_usd: Estimate | None = None
    """By the headline's treated sessions, within the cap. A loss is negative."""
    wait: Wait | None = None
    wide_because: tuple[WideBecause, ...] = ()
    suggested_cap_usd: float | None = None
    """For a new store, where the cap is why the interval is wide."""
    choosing_cap: bool = False
    """The store has yet to choose its cap, so no session is analysed."""

    def to_dict(self) -> Json:
        return self.model_dump(mode="json")
