"""Checks that the arms look randomised, and that their sessions end alike."""

import numpy as np
import pandas as pd
from scipy import special

from tarebench.holdout.analysis.headline import finite
from tarebench.holdout.analysis.summary import Checks

SPLIT_LEVEL = 1e-4
"""Strict, because the check is made at every look, and a failure withholds the verdict."""
ENDINGS_LEVEL = 0.01
_LISTED = 12


def endings(frame: pd.DataFrame) -> "pd.Series[str]":
    """Each ended session's ending, with the rarest as `other`."""
    names = frame["ending"][~frame["open"] & (frame["ending"] != "")]
    return names.where(names.isin(names.value_counts().index[:_LISTED]), "other")


def checks(frame: pd.DataFrame) -> Checks:
    expected, split = float(frame["holdout_rate"].sum()), None
    if len(frame):
        # With unequal rates the count varies less than this binomial, so the test errs towards passing.
        held, n, p = int(frame["held"].sum()), len(frame), expected / len(frame)
        split = min(1.0, 2 * float(special.bdtr(held, n, p)), 2 * float(special.bdtr(n - held, n, 1 - p)))
    differ = _endings_p(frame)
    return Checks(
        expected_holdout=round(expected, 2),
        split_p=None if split is None else finite(split),
        split_matches=split is None or split >= SPLIT_LEVEL,
        endings_p=differ,
        endings_match=differ is None or differ >= ENDINGS_LEVEL,
    )


def _endings_p(frame: pd.DataFrame) -> float | None:
    """For each ending, an exact test that it is held out at its sessions' rate; then Bonferroni."""
    names = endings(frame)
    if names.nunique() < 2 or frame["held"].nunique() < 2:
        return None
    ended = frame.loc[names.index]
    # Scaled to the split that was drawn, so that a wrong split is not blamed on the endings too.
    chance = (ended["holdout_rate"] * ended["held"].sum() / ended["holdout_rate"].sum()).clip(upper=1)
    held, n, p = ended["held"].groupby(names).sum(), names.groupby(names).size(), chance.groupby(names).mean()
    tails = np.minimum(special.bdtr(held, n, p), special.bdtr(n - held, n, 1 - p))
    return finite(min(1.0, 2 * len(n) * float(tails.min())))


def sorted_by_arm(frame: pd.DataFrame) -> bool:
    """One arm and then the other, which no draw gives, and a before/after comparison does."""
    held = frame["held"].to_numpy()
    return bool(min(held.sum(), (~held).sum()) >= 10 and (held[1:] != held[:-1]).sum() == 1)
