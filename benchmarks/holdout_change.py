"""How often `tarebench ab` withdraws its verdict, for a steady effect and for one that changes.

python benchmarks/holdout_change.py [HISTORIES]
"""

import sys

import numpy as np

from tarebench.stats.betting import Betting
from tarebench.stats.change import change_point
from tarebench.stats.history import History

SESSIONS, LOOKS, MEAN_USD, CAP_USD = 6000, 20, 30, 500.0
WORLDS = [(0.05, 1.0), (0.05, 1.9), (0.5, 1.0), (0.5, 1.9)]
"""The holdout rate and the log-sd of cost."""
CHANGES = [(0.6, 1.3, 0.5), (1.3, 0.6, 0.5), (0.6, 1.3, 0.1), (0.6, 1.3, 0.9)]
"""The ratio before, the ratio after, and the share of sessions that come before."""


def draw(rng: np.random.Generator, rate: float, sd: float, ratio: float | np.ndarray) -> History:
    held = rng.random(SESSIONS) < rate
    cost = MEAN_USD * rng.lognormal(-(sd**2) / 2, sd, SESSIONS) * np.where(held, 1, ratio)
    return History(cost.clip(max=CAP_USD), held, np.full(SESSIONS, rate), CAP_USD)


def withdrawn(history: History) -> bool:
    if change_point(history) is not None:
        return True
    low, high = Betting(history, 0.05).ends()
    return low > high


def ever_withdrawn(whole: History) -> bool:
    """Ends that have crossed stay crossed, so the last look answers for them."""
    stops = range(SESSIONS // LOOKS, SESSIONS, SESSIONS // LOOKS)
    parts = (History(whole.cost[:n], whole.held[:n], whole.rate[:n], CAP_USD) for n in stops)
    return any(change_point(part) is not None for part in parts)


def main(histories: int) -> None:
    print("rate, log-sd; steady at the last look, and at any;", CHANGES)
    for rate, sd in WORLDS:
        rng = np.random.default_rng(0)
        steady = [draw(rng, rate, sd, 0.8) for _ in range(histories)]
        last = [withdrawn(each) for each in steady]
        found = [last, [was or ever_withdrawn(each) for was, each in zip(last, steady, strict=True)]]
        for before, after, share in CHANGES:
            ratio = np.where(np.arange(SESSIONS) < share * SESSIONS, before, after)
            found.append([withdrawn(draw(rng, rate, sd, ratio)) for _ in range(histories)])
        print(rate, sd, *(f"{np.mean(each):.1%}" for each in found), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
