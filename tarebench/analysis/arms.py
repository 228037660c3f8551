"""Each arm's totals and mediators, over the blocks that count."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tarebench.analysis.summary import ArmSummary, Delegation, Known, Mediators, Tally, Use, estimate, finite
from tarebench.analysis.table import (
    ACTIONS,
    CLAIMS,
    ROLES,
    SERVED,
    SPAWNS,
    TOKENS,
    USES,
    column,
    quotient,
    total,
)
from tarebench.stats.rates import wilson


def describe(
    rows: pd.DataFrame, faults: Mapping[str, int], categories: list[str], alpha: float
) -> ArmSummary:
    return ArmSummary(
        **dict(_tally(rows, alpha)),
        unpriced_trials=int(rows.cost_usd.isna().sum()),
        known=_known(rows),
        endings={str(name): int(count) for name, count in rows.groupby("ending").size().items() if name},
        faults=dict(sorted(faults.items())),
        categories={name: _tally(rows[rows.category == name], alpha) for name in categories},
        mediators=_mediators(rows),
    )


def known_costs(rows: pd.DataFrame) -> "pd.Series[float]":
    """Each trial's cost, or the part of it that is known."""
    return rows.cost_usd.fillna(rows.cost_low_usd).fillna(0)


def _known(rows: pd.DataFrame) -> Known | None:
    cost, solved = float(known_costs(rows).sum()), total(rows, "solved")
    if not cost or rows.cost_usd.notna().all():
        return None
    tokens = {kind: int(rows[name].sum()) for kind, name in TOKENS.items() if rows[name].notna().any()}
    return Known(
        cost_usd=cost,
        cost_per_solved_usd=finite(quotient(cost, solved)),
        cost_per_turn_usd=finite(quotient(cost, total(rows, "turns"))),
        tokens=tokens,
        tokens_per_solved=finite(quotient(sum(tokens.values()), solved)) if tokens else None,
    )


def _tally(rows: pd.DataFrame, alpha: float) -> Tally:
    solved, cost = int(total(rows, "solved")), total(rows, "cost_usd")
    return Tally(
        trials=len(rows),
        solved=solved,
        solve_rate=estimate(wilson(solved, len(rows), alpha), "Wilson, on trials"),
        cost_usd=finite(cost),
        cost_per_solved_usd=finite(quotient(cost, solved)),
    )


def _mediators(rows: pd.DataFrame) -> Mediators:
    def per(name: str, count: float) -> float | None:
        return finite(quotient(total(rows, name), count))

    def counts(prefix: str) -> dict[str, int]:
        names = sorted(name for name in rows.columns if name.startswith(prefix))
        sums = {name.removeprefix(prefix): int(np.nansum(column(rows, name))) for name in names}
        return {name: count for name, count in sums.items() if count}

    turns, limited = total(rows, "turns"), total(rows, "rate_limit_errors")
    tokens = {kind: total(rows, name) for kind, name in TOKENS.items() if rows[name].notna().any()}
    return Mediators(
        turns_per_trial=per("turns", len(rows)),
        cost_per_turn_usd=per("cost_usd", turns),
        tokens={kind: int(count) for kind, count in tokens.items() if not math.isnan(count)},
        tokens_per_solved=finite(quotient(sum(tokens.values()), total(rows, "solved"))) if tokens else None,
        seconds_per_trial=per("seconds", len(rows)),
        latency_per_turn_s=per("latency_s", turns),
        rate_limit_errors=None if math.isnan(limited) else int(limited),
        rework_rate=per("reworked", len(rows)),
        models_served=counts(SERVED),
        actions=counts(ACTIONS),
        claims={claim: float(rows[name].sum()) for claim, name in CLAIMS.items() if rows[name].notna().any()},
        delegation=_delegation(rows, counts(SPAWNS)),
        uses=tuple(
            Use(name=name.removeprefix(USES), loaded=len(calls), used=(calls > 0).sum(), calls=calls.sum())
            for name in sorted(rows.columns)
            if name.startswith(USES) and len(calls := rows[name].dropna())
        ),
    )


def _delegation(rows: pd.DataFrame, spawns: dict[str, int]) -> Delegation | None:
    subagent, coordination, other = (
        float(np.nansum(column(rows, ROLES + role))) if ROLES + role in rows else 0.0
        for role in ("subagent", "coordination", "parent")
    )
    if not spawns and not subagent:
        return None
    return Delegation(
        **{name: spawns.pop(name, 0) for name in ("spawns", "downshifted", "upshifted", "not_honoured")},
        reasons=spawns,
        subagent_usd=subagent,
        parent_usd=coordination + other,
        coordination_usd=coordination,
    )
