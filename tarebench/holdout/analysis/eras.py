"""Which sessions are compared together: a new model version, or a silent change, starts an era."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tarebench.stats import cusum
from tarebench.stats.history import Codes

RECENT = 50
"""A new version that none of its family's last sessions use was only tried."""
SWITCH = 10
"""How many sessions another family needs to have taken over."""


class Span(NamedTuple):
    began: Literal["start", "model", "silent"]
    models: tuple[str, ...]
    rows: Codes
    """Positions in the table. Sessions between a silent change and its alarm are in no span."""


def spans(frame: pd.DataFrame) -> list[Span]:
    """Oldest first. The last is the current era, and is empty just after an alarm."""
    cost = frame["cost_usd"].to_numpy()
    # The holdout alone, since the treatment cannot move it.
    watched = ((frame["arm"] == "holdout") & ~frame["open"] & ~frame["unpriced"]).to_numpy() & (cost > 0)
    found = []
    for began, models, rows in _by_model(frame["model"]):
        points, start = np.flatnonzero(watched[rows]), 0
        for change, alarm in cusum.changes(np.log(cost[rows[points]])):
            # What raised the alarm was picked for being extreme, and would bias either era.
            found.append(Span(began, models, rows[start : points[change]]))
            began, models, start = "silent", (), points[alarm] + 1
        found.append(Span(began, models, rows[start:]))
    return found


def _family(model: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W\d_]+", model.casefold()))


def _version(model: str) -> tuple[int, ...]:
    """A date ranks after the version's own numbers, so that 4-1 is newer than 4-20250514."""
    numbers = [int(digits) for digits in re.findall(r"[0-9]{1,12}", model)]
    dated = next((index for index, number in enumerate(numbers) if number > 2000), len(numbers))
    return (*numbers[:dated], -1, *numbers[dated:])


def _replacements(names: list[str], codes: Codes) -> Iterator[tuple[int, list[int]]]:
    """Each model that starts an era, with those that it replaces. Codes are in order of first use."""
    uses = pd.Series(codes).groupby(codes).indices
    families = pd.factorize(pd.Series([" ".join(_family(name)) for name in names]))[0]
    latest = pd.Series(codes).groupby(families[codes]).tail(RECENT)
    newest_in_use = latest.map(lambda code: _version(names[code])).groupby(families[latest]).max()
    versions: dict[int, list[int]] = {}
    counts, counted = np.zeros(len(names), int), 0
    for new, name in enumerate(names):
        first, family = uses[new][0], families[new]
        np.add.at(counts, codes[counted:first], 1)
        counted, known = first, versions.setdefault(family, [])
        higher = known and _version(names[known[-1]]) < _version(name) <= newest_in_use[family]
        main = int(counts.argmax())
        took_over = counts[main] and names[main] and uses[main][-1] < first and len(uses[new]) >= SWITCH
        if name and (higher or took_over):
            yield new, [*(known if higher else []), *([main] if took_over else [])]
            counts[:] = 0
            known.clear()
        if not known:
            known.append(new)


def _by_model(models: "pd.Series[str]") -> Iterator[Span]:
    """A session on a replaced version stays in that version's last era, however late it comes."""
    codes, uniques = pd.factorize(models)
    names = list(uniques)
    replacements = list(_replacements(names, codes)) if len(names) > 1 else []
    starts = np.unique(codes, return_index=True)[1][[new for new, _ in replacements]]
    last_era = np.full(len(names), len(replacements))
    for number, (_, replaced) in enumerate(replacements):
        last_era[replaced] = np.minimum(last_era[replaced], number)
    era = np.minimum(np.searchsorted(starts, np.arange(len(codes)), side="right"), last_era[codes])
    order = np.argsort(era, kind="stable")
    edges = np.searchsorted(era[order], np.arange(len(replacements) + 2))
    for number, (start, end) in enumerate(pairwise(edges)):
        began = (names[replacements[number - 1][0]],) if number else ()
        yield Span("model" if number else "start", began, order[start:end])
