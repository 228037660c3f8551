"""Why an arm's cost per solved task differs from its control's, in parts that add up to the difference.

docs/methods/causes.md gives the method. Arrays of sums have the arm and then the control on their first axis,
and a column for each of `_COLUMNS` on their last.
"""

import math
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from tarebench.analysis.summary import Cause, CauseKind, Why
from tarebench.analysis.table import DOLLARS, TOKENS
from tarebench.stats.interval import MIN_TASKS, Floats

_FRESH = ("input", "cache_write_5m", "cache_write_1h")
_CLASSES = (*_FRESH, "cache_read", "output")
_COLUMNS = (
    "trials",
    "solved",
    "cost_usd",
    "turns",
    *(of[kind] for of in (TOKENS, DOLLARS) for kind in _CLASSES),
)
_TRIALS, _SOLVED, _COST, _TURNS = range(4)
_TOKENS, _DOLLARS = slice(4, 9), slice(9, 14)

_GROUPS = 200
"""The jackknife leaves out one of this many groups of tasks at a time, or one task where there are fewer."""
_SMALLEST = 0.01
"""A part under this share of the control's cost per solved task is never named, however steady it is."""
_OUTLYING = 3.0
"""How many times the other tasks' noise one task must exceed to be a cause by itself."""
_USUAL_PRICES = np.array([1, 1.25, 2, 0.1, 5])
"""Of each of `_CLASSES`, beside input. They stand in where rows have tokens by class and no dollars."""
_MISFIT = 0.15
"""The share of the control's cost that the usual prices may miss, trial by trial."""


def explain(arm: pd.DataFrame, control: pd.DataFrame, alpha: float, *, attributable: bool) -> Why | None:
    """From two arms' rows in the same order. None where either has no cost per solved task."""
    rows = np.stack([each.reindex(columns=_COLUMNS).to_numpy(dtype=float) for each in (arm, control)])
    priced = ~np.isnan(rows[..., _COST]).any(axis=0)
    rows = rows[:, priced]
    if not rows[..., [_SOLVED, _COST]].sum(axis=1).all():
        return None
    kinds = _complete(rows)
    codes, names = pd.factorize(arm.task[priced])
    tasks = _summed(rows, codes)
    ours, theirs = _per_solved(tasks.sum(axis=1))
    judged = attributable and len(names) >= MIN_TASKS
    causes = []
    if judged and (place := _dominant(tasks)) is not None:
        after, before = tasks[:, place, _COST] / tasks[:, place, _TRIALS]
        tasks = np.delete(tasks, place, axis=1)
        usd = ours - theirs - _change(tasks.sum(axis=1))
        causes.append(
            Cause(kind="task", usd=usd, named=True, control=before, arm=after, task=str(names[place]))
        )
    sums = tasks.sum(axis=1, keepdims=True)
    parts, measures = _parts(sums), _measures(sums)
    steady = _steady(tasks, parts, kinds, alpha) if judged else set()
    for kind in kinds:
        usd, (after, before) = float(parts[kind][0]), measures[kind][:, 0]
        named = kind in steady and abs(usd) >= _SMALLEST * theirs
        causes.append(Cause(kind=kind, usd=round(usd, 14) + 0.0, named=named, control=before, arm=after))
    # Sizes are rounded so that equal parts keep one order on every machine.
    causes.sort(key=lambda cause: (not cause.named, -round(abs(cause.usd) / theirs, 9)))
    return Why(control_usd=theirs, arm_usd=ours, change_usd=ours - theirs, causes=tuple(causes))


def _complete(rows: Floats) -> list[CauseKind]:
    """Fills in what the rows lack, so that it falls to the remainder. Gives the parts that they can show."""
    kinds: list[CauseKind] = ["failures"]
    rows[..., _TRIALS] = 1
    if (rows[..., _TURNS].sum(axis=1) > 0).all():
        kinds.append("turns")
    else:
        rows[..., _TURNS] = 1
    tokens, dollars = rows[..., _TOKENS], rows[..., _DOLLARS]
    absent = np.isnan(tokens).all(axis=1, keepdims=True)
    np.copyto(tokens, 0, where=absent)
    np.copyto(dollars, 0, where=tokens == 0)
    counted: list[CauseKind] = ["cache", "context", "output"]
    if (tokens.sum(axis=(1, 2)) > 0).all():
        if (dollars.sum(axis=(1, 2)) > 0).all():
            return [*kinds, *counted, "price", "remainder"]
        # Both arms get the usual prices, at the control's level. A difference in price is then unexplained.
        costs, usual = rows[1, :, _COST], tokens[1] @ _USUAL_PRICES
        level = costs.sum() / usual.sum()
        if np.abs(level * usual - costs).sum() <= _MISFIT * costs.sum():
            dollars[:] = tokens * _USUAL_PRICES * level
            return [*kinds, *counted, "remainder"]
    tokens[:] = dollars[:] = 0
    return [*kinds, "remainder"]


def _summed(rows: Floats, codes: NDArray[np.intp]) -> Floats:
    return np.array([[np.bincount(codes, column) for column in side.T] for side in rows]).swapaxes(1, 2)


def _per_solved(sums: Floats) -> Floats:
    """No solve counts as half of one, which only the jackknife meets."""
    return np.asarray(sums[..., _COST] / np.maximum(sums[..., _SOLVED], 0.5))


def _change(sums: Floats) -> float:
    ours, theirs = _per_solved(sums)
    return float(ours - theirs)


def _dominant(tasks: Floats) -> int | None:
    """The task that moves the result more than all the others do, and whose own change is unlike theirs."""
    ours, theirs = tasks[..., _COST]
    place = int(np.abs(ours - theirs).argmax())
    others = np.delete(tasks, place, axis=1)
    whole, rest = tasks.sum(axis=1), others.sum(axis=1)
    if not rest[:, [_SOLVED, _COST]].all():
        return None
    usual = rest[0, _COST] / rest[1, _COST]
    gaps = ours - usual * theirs
    shares = _over(gaps, ours + usual * theirs)
    part = abs(_change(whole) - _change(rest))
    outweighs = part > max(abs(_change(rest)), _SMALLEST * float(_per_solved(whole)[1]))
    large = abs(gaps[place]) > max(
        _OUTLYING * float(np.linalg.norm(np.delete(gaps, place))), _SMALLEST * whole[1, _COST]
    )
    unlike = abs(shares[place]) > _OUTLYING * np.delete(shares, place).std(ddof=1)
    return place if outweighs and large and unlike else None


def _over(top: Floats, bottom: Floats) -> Floats:
    """A quotient that is zero where there is nothing to divide by."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))


def _prices(sums: Floats) -> Floats:
    """Dollars per token. A class that one arm never used has the other's price, at its own arm's level."""
    tokens, dollars = sums[..., _TOKENS], sums[..., _DOLLARS]
    prices, shared = _over(dollars, tokens), (tokens > 0).all(axis=0)
    own, other = ((tokens * shared * each).sum(axis=-1, keepdims=True) for each in (prices, prices[::-1]))
    return np.where(tokens > 0, prices, prices[::-1] * np.where(other > 0, _over(own, other), 1))


def _measures(sums: Floats) -> dict[CauseKind, Floats]:
    """What each part goes by, as `Cause` describes it."""
    tokens, turns = sums[..., _TOKENS], sums[..., _TURNS]
    prompt, both = tokens[..., :-1].sum(axis=-1), tokens.sum(axis=0)
    unexplained = sums[..., _COST] - sums[..., _DOLLARS].sum(axis=-1)
    return {
        "failures": sums[..., _SOLVED] / sums[..., _TRIALS],
        "turns": turns / sums[..., _TRIALS],
        "cache": _over(tokens[..., -2], prompt),
        "context": _over(prompt, turns),
        "output": _over(tokens[..., -1], turns),
        "price": 1e6 * _over((_prices(sums) * both).sum(axis=-1), both.sum(axis=-1)),
        "remainder": _over(unexplained, turns).round(14) + 0.0,
    }


def _parts(sums: Floats) -> dict[CauseKind, Floats]:
    """Each factor's Shapley value: what changing it adds, averaged over every order of changing them all."""
    seen, prices = _measures(sums), _prices(sums)
    turns, context, missed = seen["turns"], seen["context"], 1 - seen["cache"]
    tries = sums[..., _TRIALS] / np.maximum(sums[..., _SOLVED], 0.5)
    fresh = sums[..., _TOKENS][..., : len(_FRESH)]
    mix = _over(fresh, fresh.sum(axis=-1, keepdims=True))
    mix = np.where(mix.any(axis=-1, keepdims=True), mix, mix[::-1])

    def cost(sides: tuple[int, ...]) -> Floats:
        failures, length, size, miss, writes, output, price, rest = sides
        rates = prices[price]
        full = (mix[writes] * rates[:, : len(_FRESH)]).sum(axis=-1)
        prompt = context[size] * (missed[miss] * full + (1 - missed[miss]) * rates[:, -2])
        turn = prompt + seen["output"][output] * rates[:, -1] + seen["remainder"][rest]
        return np.asarray(tries[failures] * turns[length] * turn)

    failures, length, size, miss, writes, output, price, rest = _SHAPLEY @ np.array(list(map(cost, _SIDES)))
    # A longer conversation has a larger context, and reads more of it from the cache, with no other cause.
    grown = size * _within(context, _over(turns[0], turns[1]))
    by_turns = _within(missed, _over(turns[1], turns[0]))
    # Nor is the cache lost when the context shrinks and as many tokens as before are paid for in full.
    by_either = np.maximum(by_turns, _within(missed, _over(context[1], context[0])))
    return {
        "failures": failures,
        "turns": length + grown + miss * by_turns,
        "cache": miss * (1 - by_either) + writes,
        "context": size - grown + miss * (by_either - by_turns),
        "output": output,
        "price": price,
        "remainder": rest,
    }


def _within(measure: Floats, factor: Floats) -> Floats:
    """The share of the arms' difference that lies between the control's measure and `factor` times that."""
    moved, allowed = measure[0] - measure[1], measure[1] * (factor - 1)
    return np.clip(_over(allowed * np.sign(moved), np.abs(moved)), 0, 1)


def _shapley_weight(sides: tuple[int, ...], factor: int) -> float:
    others = sum(sides) - sides[factor]
    return (-1 if sides[factor] else 1) / (len(sides) * math.comb(len(sides) - 1, others))


_SIDES = list(product((0, 1), repeat=8))
"""Every way to take each of the eight factors from the arm (0) or from the control (1)."""
_SHAPLEY = np.array([[_shapley_weight(sides, factor) for sides in _SIDES] for factor in range(8)])


def _steady(
    tasks: Floats, parts: dict[CauseKind, Floats], kinds: list[CauseKind], alpha: float
) -> set[CauseKind]:
    """The parts that stand out from the noise between tasks, by a jackknife. They share `alpha`."""
    groups = _summed(tasks, np.arange(tasks.shape[1]) % _GROUPS)
    whole, count = groups.sum(axis=1, keepdims=True), groups.shape[1]
    without = whole - groups
    again, limit = _parts(without), -float(stdtrit(count - 1, alpha / 2 / len(kinds)))
    # Parts are judged as shares of the cost, so that tasks of unlike size do not hide a change common to all.
    scale, scales = (_per_solved(each).mean(axis=0) for each in (whole, without))
    return {
        kind
        for kind in kinds
        if abs(parts[kind] / scale)[0] > limit * math.sqrt((count - 1) * _over(again[kind], scales).var())
    }
