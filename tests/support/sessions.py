"""Simulated sessions of a holdout."""

import numpy as np
import pandas as pd

from tarebench.holdout.analysis import Settings, analyse_sessions, tidy


def sessions(n=1500, ratio=0.7, rate=0.5, level=100.0, sd=0.5, seed=2, **columns):
    rng = np.random.default_rng(seed)
    held = rng.random(n) < rate
    cost = level * rng.lognormal(0, sd, n) * np.where(held, 1, ratio)
    arms = np.where(held, "holdout", "treated")
    return pd.DataFrame({"arm": arms, "cost_usd": cost.round(4), "holdout_rate": rate, **columns})


def report(*parts, **settings):
    return analyse_sessions(tidy(pd.concat(parts, ignore_index=True)), Settings(**settings))
