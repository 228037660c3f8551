"""Rows with a planted cause, from conversations whose context grows turn by turn."""

import numpy as np
import pandas as pd

from tarebench.analysis import analyze

PRICES = {"input": 3e-6, "output": 15e-6, "cache_read": 0.3e-6, "cache_write_5m": 3.75e-6}


def arm_rows(rng, size, ease, turns=1.0, miss=0.02, price=1.0, solve=0.0, context=1.0, output=1.0, first=1.0):
    def noise(spread):
        return rng.lognormal(0, spread, len(size))

    length = np.ceil(20 * size * turns * noise(0.3) * np.r_[first, np.ones(len(size) - 1)])
    start, growth = 6000 * context, 900 * context * noise(0.25)
    prompt, last = length * start + growth * length * (length - 1) / 2, start + growth * (length - 1)
    read = (prompt - last) * (1 - np.minimum(1, miss * noise(0.3)))
    tokens = {
        "input": 4 * length,
        "output": 250 * output * length * noise(0.25),
        "cache_read": read,
        "cache_write_5m": prompt - read,
    }
    dollars = {f"{kind}_usd": count * PRICES[kind] * price for kind, count in tokens.items()}
    return pd.DataFrame(
        {f"{kind}_tokens": count for kind, count in tokens.items()}
        | dollars
        | {"task": [f"t{index}" for index in range(len(size))], "turns": length}
        | {"solved": 1.0 * (rng.random(len(size)) < ease + solve), "cost_usd": sum(dollars.values())}
    )


def planted(seed, tasks=100, **effect):
    """The arm's rows and the control's."""
    rng = np.random.default_rng(seed)
    size, ease = rng.lognormal(0, 0.5, tasks), rng.beta(2, 0.7, tasks)
    return arm_rows(rng, size, ease, **effect), arm_rows(rng, size, ease)


def summary_of(arm, control):
    return analyze(pd.concat([arm.assign(arm="new"), control.assign(arm="plain")]), "plain")
