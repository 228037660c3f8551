"""The comparison of one arm with another, over the blocks that count."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tarebench.analysis.as_billed import Views
from tarebench.analysis.causes import explain
from tarebench.analysis.summary import (
    Acted,
    BilledEffect,
    Contrast,
    Cost,
    Effect,
    Forks,
    Gap,
    LeaveOneOut,
    Scope,
    estimate,
    finite,
    ratio_estimate,
)
from tarebench.analysis.table import DOLLARS, Blocks, column, quotient, total
from tarebench.core.design import Design, Pair
from tarebench.core.estimate import Estimate
from tarebench.stats import forks, rates, ratio, verdict
from tarebench.stats.interval import MIN_TASKS, Floats, Interval

Mask = NDArray[np.bool_]


class Paired:
    """Two arms' rows, block by block, and their sums by task."""

    def __init__(self, blocks: Blocks, pair: Pair, seed: int) -> None:
        self.arm, self.control, self.seed = blocks.arms[pair.arm], blocks.arms[pair.control], seed
        self.codes, self.tasks = pd.factorize(self.arm.task)
        self.solved = column(self.arm, "solved"), column(self.control, "solved")
        self.costs = column(self.arm, "cost_usd"), column(self.control, "cost_usd")
        self.priced: Mask = ~np.isnan(self.costs[0] + self.costs[1])
        self.gains = self.by_task(self.solved[0] > self.solved[1])
        self.losses = self.by_task(self.solved[0] < self.solved[1])
        self.repeated = len(self.arm) > len(self.tasks)
        self._forked = column(self.arm, "forked") + column(self.control, "forked")

    def forks(self, scope: Scope) -> int | None:
        """Of the rows that the scope swaps, those in which the arms differ. None if they shared nothing."""
        if np.isnan(self._forked).all():
            return None
        differ = (self._forked != 0) & self.priced
        return int((differ if scope == "these_tasks" else self.has(differ)).sum())

    def by_task(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.codes, values, len(self.tasks)).astype(float)

    def totals(
        self, keep: Mask, costs: tuple[Floats, Floats] | None = None, scope: Scope = "tasks_like_these"
    ) -> Floats:
        """The input of `stats.ratio`, from some of the blocks. A task with none of them is left out."""
        cost, control_cost = costs or self.costs
        parts = (cost, self.solved[0], control_cost, self.solved[1])
        if scope == "these_tasks":
            return ratio.block_totals(np.column_stack(parts)[keep])
        return np.column_stack([self.by_task(np.where(keep, part, 0)) for part in parts])[self.has(keep)]

    def has(self, keep: Mask) -> Mask:
        return self.by_task(keep) > 0

    def scopes(self, design: Design) -> tuple[Scope, Scope]:
        """The scopes that decide cost and quality. Without repeats the two scopes are one."""
        if not (self.repeated and (design.on_these_tasks or design.fixed_tasks)):
            return "tasks_like_these", "tasks_like_these"
        return "these_tasks" if design.on_these_tasks else "tasks_like_these", "these_tasks"

    def effect(self, alpha: float, design: Design, *, decides: bool = True) -> Effect:
        """One that `decides` nothing samples fewer swaps. Its level is exact all the same."""
        cost, quality = self.scopes(design)
        return Effect(
            tasks=len(self.tasks),
            solve_rate_change=self._change(alpha, quality),
            cost_per_solved_ratio=self._ratio(alpha, decides, cost),
        )

    def in_scope(self, scope: Scope, alpha: float, design: Design, deciding: Effect) -> Effect | None:
        """The intervals in one scope, which shares with the `deciding` effect those that decide."""
        if not self.repeated:
            return None
        decides = scope == self.scopes(design)[0]
        found = deciding.cost_per_solved_ratio if decides else self._ratio(alpha, False, scope)
        return Effect(
            tasks=len(self.tasks), solve_rate_change=self._change(alpha, scope), cost_per_solved_ratio=found
        )

    def _change(self, alpha: float, scope: Scope) -> Estimate:
        repeats = self.by_task(np.ones(len(self.arm)))
        change = Interval(math.nan, -1, 1)
        if len(repeats):
            change = rates.solve_rate_change(
                self.gains, self.losses, repeats, alpha, fixed_tasks=scope == "these_tasks"
            )
        return estimate(change, "Tango's score interval" + (", clustered by task" if self.repeated else ""))

    def _ratio(self, alpha: float, decides: bool, scope: Scope) -> Estimate:
        def interval(keep: Mask, costs: tuple[Floats, Floats] | None = None) -> Interval:
            totals = self.totals(keep, costs, scope)
            if self.has(keep).sum() < MIN_TASKS:
                return Interval(float(ratio.ratio(totals.sum(axis=0))), 0, math.inf)
            draws = min(
                200_000, max(16_383 if decides and len(totals) <= 2000 else 3999, math.ceil(40 / alpha))
            )
            return ratio.randomisation(totals, np.random.default_rng(self.seed), alpha, draws)

        within = "blocks" if scope == "these_tasks" else "tasks"
        method = f"studentised randomisation test within {within}, inverted"
        value, low, high = interval(self.priced)
        worst_cases = any(np.any(rows.get("excess_usd", 0)) for rows in (self.arm, self.control))
        if self.priced.any() and (worst_cases or not self.priced.all()):
            # The costs that went missing may be the largest, so a verdict must hold whatever they were.
            (least, most), (control_least, control_most) = self.bounds(self.arm), self.bounds(self.control)
            every = np.ones_like(self.priced)
            low = min(low, interval(every, (least, control_most)).low)
            high = max(high, interval(every, (most, control_least)).high)
            method += ", and widened for unknown costs"
        if (forked := self.forks(scope)) is not None:
            few = f"none, with fewer than {forks.MIN_FORKS} forks"
            method = few if forked < forks.MIN_FORKS else f"{method}, and widened for coupling"
        return ratio_estimate(forks.ratio(Interval(value, low, high), forked), method)

    def bounds(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        least = rows.cost_usd.fillna(rows.cost_low_usd).fillna(0).to_numpy()
        most = rows.cost_usd.fillna(rows.cost_high_usd).fillna(float(np.nanmax(self.costs))).to_numpy()
        # A worst case is only an upper bound. Taken as spent, one arm's would hide the other's real waste.
        excess = np.asarray(rows.get("excess_usd", 0))
        return np.maximum(least - excess, 0), np.maximum(least, most)


def compare(
    blocks: Blocks,
    pair: Pair,
    design: Design,
    *,
    alpha: float,
    primary: bool,
    acted: Mask | None,
    categories: list[str],
    seed: int,
) -> Contrast:
    """`acted` marks the blocks in which what sets the arms apart was at work; None if nobody recorded it."""
    paired = Paired(blocks, pair, seed)
    effect = paired.effect(alpha, design)
    gains, losses, pairs = int(paired.gains.sum()), int(paired.losses.sum()), len(paired.arm)
    totals = paired.totals(paired.priced)
    resampled = Interval(math.nan, 0, math.inf)
    forked = _forks(paired, paired.scopes(design)[0])
    enough = not (forked and forked.too_few)
    if len(totals) > 1 and enough:
        resampled = ratio.bootstrap(totals, np.random.default_rng(seed), design.alpha)
    change, found = effect.solve_rate_change, effect.cost_per_solved_ratio
    quality = verdict.quality(change.low, change.high, design.margin, effect.tasks)
    cost: Cost = verdict.cost(found.low, found.high) if acted is None or acted.any() else "not_attributable"
    cost_scope, quality_scope = paired.scopes(design) if paired.repeated else (None, None)
    return Contrast(
        **dict(effect),
        arm=pair.arm,
        control=pair.control,
        primary=primary,
        alpha=alpha,
        pairs=pairs,
        only_arm_solved=gains,
        only_control_solved=losses,
        mcnemar_p=rates.mcnemar(gains, losses),
        quality=quality,
        cost=cost,
        saves=primary and cost == "cheaper" and quality == "non_inferior",
        on_these_tasks=paired.in_scope("these_tasks", alpha, design, effect),
        on_tasks_like_these=paired.in_scope("tasks_like_these", alpha, design, effect),
        cost_scope=cost_scope,
        quality_scope=quality_scope,
        wald=estimate(rates.wald(gains, losses, pairs, design.alpha), "Wald, on pairs"),
        bootstrap=ratio_estimate(resampled, "percentile bootstrap over tasks"),
        leave_one_out=_leave_one_out(totals, list(paired.tasks[paired.has(paired.priced)])),
        acted=None if acted is None else _acted(paired, acted),
        forks=forked,
        gap=_gap(paired.arm[paired.priced], paired.control[paired.priced]),
        why=explain(paired.arm, paired.control, alpha, attributable=enough and cost != "not_attributable"),
        categories={
            name: Paired(blocks.within((name,), pair.arm, pair.control), pair, seed).effect(
                design.alpha, design, decides=False
            )
            for name in categories
        },
    )


def effects(views: Views, pair: Pair, alpha: float, design: Design, seed: int) -> list[Effect | None]:
    """One for each view, or None where the view is."""
    return [Paired(view, pair, seed).effect(alpha, design) if view else None for view in views]


def confirmed(contrast: Contrast, others: list[Effect | None], margin: float) -> Contrast:
    """The contrast with only those readings that the `effects` of its views give too."""
    billed, reads, billed_reads = others
    found = [effect for effect in others if effect]
    changes = ((effect.solve_rate_change, effect.tasks) for effect in found)
    quality = verdict.agreed(
        contrast.quality, *(verdict.quality(each.low, each.high, margin, tasks) for each, tasks in changes)
    )
    cost = contrast.cost
    if cost != "not_attributable":
        ratios = (effect.cost_per_solved_ratio for effect in found)
        cost = verdict.agreed(cost, *(verdict.cost(each.low, each.high) for each in ratios))
    billed_reads = billed_reads or reads
    return contrast.model_copy(
        update={
            "quality": quality,
            "cost": cost,
            "saves": contrast.saves and cost == "cheaper" and quality == "non_inferior",
            "withheld": tuple(
                was for was, stands in ((contrast.cost, cost), (contrast.quality, quality)) if was != stands
            ),
            "rewrites_as_reads": reads and reads.cost_per_solved_ratio,
            "as_billed": BilledEffect(
                **{name: getattr(billed or contrast, name) for name in Effect.model_fields},
                rewrites_as_reads=billed_reads.cost_per_solved_ratio if billed_reads else None,
            ),
        }
    )


def _leave_one_out(totals: Floats, tasks: list[str]) -> LeaveOneOut | None:
    ratios = ratio.leave_one_out(totals)
    if len(tasks) < 2 or not np.isfinite(ratios).any():
        return None
    low, high = int(np.nanargmin(ratios)), int(np.nanargmax(ratios))
    return LeaveOneOut(
        low=finite(ratios[low]), high=finite(ratios[high]), low_without=tasks[low], high_without=tasks[high]
    )


def _forks(paired: Paired, scope: Scope) -> Forks | None:
    if (forked := paired.forks(scope)) is None:
        return None
    if scope == "these_tasks":
        return Forks(forked=forked, of=len(paired.arm), unit="trial", needed=forks.MIN_FORKS)
    return Forks(forked=forked, of=len(paired.tasks), unit="task", needed=forks.MIN_FORKS)


def _acted(paired: Paired, acted: Mask) -> Acted:
    tasks = paired.has(acted)
    where, elsewhere = (
        finite(float(ratio.ratio(paired.totals(paired.priced & part).sum(axis=0))))
        for part in (tasks[paired.codes], ~tasks[paired.codes])
    )
    return Acted(
        trials=int(acted.sum()), tasks=int(tasks.sum()), ratio_where_acted=where, ratio_elsewhere=elsewhere
    )


def _gap(arm: pd.DataFrame, control: pd.DataFrame) -> Gap | None:
    if arm.empty:
        return None

    def gap(name: str) -> float:
        return (total(arm, name) - total(control, name)) / len(arm)

    whole = gap("cost_usd")
    classes = {kind: gap(name) for kind, name in DOLLARS.items() if not math.isnan(gap(name))}
    if classes and abs(other := whole - sum(classes.values())) > 1e-9:
        classes["other"] = other
    # Extra turns are priced midway between the arms, so that the split is the same seen from either.
    per_turn = sum(quotient(total(rows, "cost_usd"), total(rows, "turns")) for rows in (arm, control)) / 2
    from_turns = gap("turns") * per_turn
    return Gap(
        per_trial_usd=whole,
        by_token_class=classes,
        from_turns_usd=finite(from_turns),
        from_cost_per_turn_usd=finite(whole - from_turns),
    )
