"""The shape of `summary.json`. None stands for a figure that is unknown or unbounded."""

import math
from datetime import date
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tarebench.aliases import resolver
from tarebench.core.estimate import Estimate
from tarebench.core.ladder import Rung
from tarebench.core.models import Frozen, Json, Stored
from tarebench.stats.interval import Interval
from tarebench.stats.verdict import Quality

Cost = Literal["cheaper", "dearer", "inconclusive", "not_attributable"]
Status = Literal["pass", "fail", "undecided"]
Scope = Literal["these_tasks", "tasks_like_these"]
Decision = Literal["adopt", "reject", "trade_off", "unknown"]
UnknownReason = Literal[
    "secondary",
    "unfinished",
    "too_few_tasks",
    "never_acted",
    "faults",
    "no_costs",
    "wide_intervals",
    "few_forks",
]

RULES = 2
"""Today's rules for a verdict. Under rules 1 the graded trials alone decide."""


def finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def estimate(interval: Interval, method: str) -> Estimate:
    value, low, high = map(finite, interval)
    return Estimate(value=value, low=low, high=high, method=method)


def ratio_estimate(interval: Interval, method: str) -> Estimate:
    """As `estimate`, where a lower end of zero is no bound at all."""
    return estimate(interval._replace(low=interval.low or -math.inf), method)


class Tally(Frozen):
    trials: int
    solved: int
    solve_rate: Estimate
    cost_usd: float | None
    cost_per_solved_usd: float | None


class Delegation(Frozen):
    """Shifts go by the model that was served, so a rewrite that was not honoured is none."""

    spawns: int
    downshifted: int
    upshifted: int
    not_honoured: int
    reasons: dict[str, int]
    subagent_usd: float
    parent_usd: float
    coordination_usd: float
    """The part of `parent_usd` for the turns that start subagents or take in their reports."""


class Use(Frozen):
    """An MCP server, a plug-in or a skill: in how many trials it was loaded, and the model used it."""

    name: str
    loaded: int
    used: int
    calls: int


class Mediators(Frozen):
    """They explain a gap and are never the headline."""

    turns_per_trial: float | None
    cost_per_turn_usd: float | None
    tokens: dict[str, int]
    tokens_per_solved: float | None
    seconds_per_trial: float | None
    latency_per_turn_s: float | None
    rate_limit_errors: int | None
    rework_rate: float | None
    models_served: dict[str, int]
    """Turns by the model that answered."""
    actions: dict[str, int]
    delegation: Delegation | None = None
    claims: dict[str, float] = Field(default_factory=dict)
    """What the agent or a tool said of itself, summed over the trials in which it said so."""
    uses: tuple[Use, ...] = ()


class Billed(Frozen):
    """An arm in the as-billed analysis."""

    trials: int
    solved: int
    cost_usd: float | None
    faulted_trials: int = 0
    """Those that were lost, or paid for a failed call or attempt."""
    lost_trials: int = 0
    """Those that the provider or a tool left without a grade. They count as failures."""
    fault_usd: float = 0.0
    """The part of the cost that went on failed calls and attempts."""
    estimated_usd: float = 0.0
    """The part of that for calls whose usage was lost: an answered call's cost, or their worst case."""
    never_ran: int = 0
    """Trials beside another arm's lost one, and not in `trials`. Each counts as solved, at the mean cost."""
    rewrites: int = 0
    """Calls that paid again, after a wait, for what they had cached."""
    rewrite_usd: float = 0.0
    """What those cost beyond a read."""


class Known(Frozen):
    """The known part of an arm's cost and tokens. The whole is at least this."""

    cost_usd: float
    cost_per_solved_usd: float | None
    cost_per_turn_usd: float | None
    tokens: dict[str, int]
    tokens_per_solved: float | None


class ArmSummary(Tally):
    unpriced_trials: int
    known: Known | None = None
    """Given where only a part of the cost is known, so that `cost_usd` is None."""
    endings: dict[str, int]
    """Of the trials that count."""
    faults: dict[str, int]
    """Of every attempt that the world cut short."""
    categories: dict[str, Tally]
    mediators: Mediators
    as_billed: Billed | None = None
    """None under rules 1."""


class Effect(Frozen):
    tasks: int
    solve_rate_change: Estimate
    cost_per_solved_ratio: Estimate


class BilledEffect(Effect):
    """With failed calls and attempts charged, and lost trials as failures."""

    rewrites_as_reads: Estimate | None = None
    """The cost ratio with each cache rewrite after a wait priced as a read. None if there was none."""


class LeaveOneOut(Frozen):
    """The range of the cost ratio, and the tasks whose absence gives each end."""

    low: float | None
    high: float | None
    low_without: str
    high_without: str


class Acted(Frozen):
    """Where what sets the arms apart was at work. The ratios describe; they are not randomised."""

    trials: int
    tasks: int
    ratio_where_acted: float | None
    ratio_elsewhere: float | None


class Forks(Frozen):
    """In how many tasks coupled arms went their own ways, or in how many trials where those decide."""

    forked: int
    of: int
    unit: Literal["task", "trial"]
    needed: int
    """For a cost interval."""

    @property
    def too_few(self) -> bool:
        return self.forked < self.needed


class Gap(Frozen):
    """The arm's dollars per trial less the control's, split in two ways that each add up to it."""

    per_trial_usd: float
    by_token_class: dict[str, float]
    from_turns_usd: float | None
    from_cost_per_turn_usd: float | None


CauseKind = Literal["turns", "cache", "context", "output", "price", "failures", "task", "remainder"]


class Cause(Frozen):
    """One part of the change in cost per solved task."""

    kind: CauseKind
    usd: float
    named: bool
    """Whether it stands out from the noise between tasks."""
    control: float
    arm: float
    """With `control`, what the part goes by: turns per trial, the share of the prompt read from the cache,
    prompt or output tokens per turn, dollars per million tokens of one mix, the solve rate, the task's
    dollars per trial, or unexplained dollars per turn. In rows without turns, a trial is one turn."""
    task: str | None = None
    """The task that outweighs the rest. The other causes are then those of the other tasks."""


class Why(Frozen):
    """Dollars per solved task, over the blocks whose costs are known, as in the contrast's ratio."""

    control_usd: float
    arm_usd: float
    change_usd: float
    causes: tuple[Cause, ...]
    """They add up to `change_usd`. The named ones come first, and the larger before the smaller."""


class Contrast(Effect):
    arm: str
    control: str
    primary: bool
    """Whether it shares the error budget. A secondary contrast never saves."""
    alpha: float
    pairs: int
    only_arm_solved: int
    only_control_solved: int
    mcnemar_p: float
    quality: Quality
    cost: Cost
    saves: bool
    voided_by: tuple[str, ...] = ()
    wald: Estimate
    bootstrap: Estimate
    leave_one_out: LeaveOneOut | None
    acted: Acted | None
    forks: Forks | None = None
    """None for arms that shared no call."""
    gap: Gap | None
    why: Why | None = None
    """None where an arm has no cost per solved task."""
    categories: dict[str, Effect]
    as_billed: BilledEffect | None = None
    """None under rules 1."""
    rewrites_as_reads: Estimate | None = None
    """As in `as_billed`, for the graded trials."""
    withheld: tuple[str, ...] = ()
    """The readings of the graded trials that do not stand, because another analysis does not give them."""
    on_these_tasks: Effect | None = None
    """The graded trials' intervals for these very tasks. None without repeats, as are the next three."""
    on_tasks_like_these: Effect | None = None
    """Their intervals for the kind of task that these are a sample of."""
    cost_scope: Scope | None = None
    """Which of the two gives the contrast's own `cost_per_solved_ratio`, and so decides."""
    quality_scope: Scope | None = None
    """The same for `solve_rate_change`."""
    decision: Decision | None = None
    """None in a stored summary that has none. `analysis.decision.with_decisions` fills it in."""
    unknown_because: UnknownReason | None = None
    cost_per_trial_change_usd: Estimate | None = None
    """The arm's dollars per trial less the control's. Its interval covers that of every analysis.
    None for a secondary contrast, and where costs or many rows are missing."""
    break_even_usd: float | None = None
    """For a trade-off. A cheaper arm pays if an unsolved task costs the user less than this, and a dearer
    one if a solved task is worth more."""

    def ratios(self) -> list[Estimate]:
        """The cost ratio in every analysis."""
        found = [self.cost_per_solved_ratio, self.rewrites_as_reads]
        if self.as_billed:
            found += [self.as_billed.cost_per_solved_ratio, self.as_billed.rewrites_as_reads]
        return [each for each in found if each]


class CheckResult(Frozen):
    metric: str
    bound: str
    at_least: float | None
    at_most: float | None
    estimate: Estimate
    status: Status


class GateResult(Frozen):
    name: str
    arm: str
    control: str
    categories: tuple[str, ...]
    tasks: int
    status: Status
    checks: tuple[CheckResult, ...]
    voids: bool
    decides: bool
    settled: bool
    """It passed, or more rows could hardly make it pass."""
    withheld: Status | None = None
    """The status on the graded trials, where another analysis leaves the gate undecided."""


class CoupledArm(Frozen):
    """What an arm's trials had in common with the control's, over the blocks that count."""

    shared: int
    """Trials that never forked."""
    forked: int
    forked_tasks: int
    forked_at_once: int
    """Of the forked trials, those that shared no call."""
    apart: dict[str, int]
    """Trials that did not follow the control, by the reason."""


class Coupled(Frozen):
    """What a coupled run shared. The dollars are of all its calls, as the spend is."""

    shared_usd: float
    """Charged to an arm, and not billed again: the control's calls, and its entries in the cache."""
    warming_usd: float
    """Billed, and in no arm's cost."""
    not_spent_usd: float
    """The first less the second."""
    arms: dict[str, CoupledArm]


class ReusedArm(Frozen):
    trials: int
    began: date
    """When the oldest of them ran."""
    age_days: float
    """From then until this run's last trial."""
    uses: int
    """The runs that had used them when this one began, with this one and the one that made them."""


class Reused(Frozen):
    """The trials that were taken from earlier runs."""

    arms: dict[str, ReusedArm]
    max_age_days: float
    cost_usd: float
    """At the prices of `priced_on`. It is in the arms' costs, and in no spend."""
    priced_on: date
    concurrent: bool
    """Whether all arms of each block still come from one run, as when only tasks or repeats are added."""
    compared_before: tuple[str, ...]
    """The arms that were taken together with the control, so that their result had been seen."""


class Dropped(Frozen):
    task: str
    repeat: str
    reason: str


class Look(Frozen):
    number: int
    blocks: int
    alpha: float
    stopped: bool


class TierPolicy(Frozen):
    """An estimate, from rows of single tiers, of a way to choose among them. It was never run."""

    name: str
    trials: int
    solved: int
    cost_usd: float | None
    cost_per_solved_usd: float | None


class Composed(Frozen):
    """Whether savings r and o compose as (1 − r)(1 − o). Each figure is a ratio of cost per solved task."""

    first: float | None
    second: float | None
    predicted: float | None
    observed: float | None
    interaction: Estimate
    """Observed over predicted."""


class Summary(Stored):
    rules: int = 1
    """The rules under which the verdict was reached. A file that does not say is of rules 1."""
    experiment: str | None = None
    run_id: str | None = None
    evidence: Rung
    registered: bool = False
    imported: bool
    complete: bool = True
    """Every planned block is graded or dropped, or a registered look ended the run."""
    stopped_at_look: int | None = None
    """Counted from 1."""
    verdict: str = ""
    spend_usd: float
    unknown_calls: int
    spend_upper_usd: float | None
    control: str
    margin: float
    alpha: float
    tasks: int
    blocks: int
    planned_blocks: int | None = None
    reused: Reused | None = None
    arms: dict[str, ArmSummary]
    contrasts: tuple[Contrast, ...]
    gates: tuple[GateResult, ...]
    policies: tuple[TierPolicy, ...] = ()
    composition: Composed | None = None
    looks: tuple[Look, ...] = ()
    dropped: tuple[Dropped, ...]
    retried_blocks: int = 0
    """Blocks that were dropped, and then run again on request."""
    coupling: Coupled | None = None
    """None unless the run is coupled."""
    warnings: tuple[str, ...]

    def to_dict(self) -> Json:
        return self.model_dump(mode="json")


if not TYPE_CHECKING:
    __getattr__ = resolver(__name__)
