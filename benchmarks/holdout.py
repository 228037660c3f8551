"""How long `tarebench ab` takes on simulated sessions with every column, from start to exit.

python benchmarks/holdout.py [SESSIONS]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from support.timing import timed

from tarebench.core.experiment import Trial
from tarebench.core.records import Call
from tarebench.holdout.store import Entry, Holdout, SessionAssignment


def sessions(n: int) -> pd.DataFrame:
    """A 20% saving, with a new model a tenth of the way in, so that most sessions are in the headline."""
    rng, index = np.random.default_rng(0), np.arange(n)
    held, project = rng.random(n) < 0.05, rng.integers(200, size=n)
    cost = rng.lognormal(2, 1, n) * rng.lognormal(0, 0.7, 200)[project] * np.where(held, 1, 0.8)
    return pd.DataFrame(
        {
            "arm": np.where(held, "holdout", "treated"),
            "cost_usd": cost.round(6),
            "holdout_rate": 0.05,
            "started_at": pd.date_range("2026-01-01", periods=n, freq="97s").strftime("%Y-%m-%dT%H:%M:%SZ"),
            "model": np.where(index < n // 10, "model-4", "model-5"),
            "client": [f"cli/2.{number}" for number in index * 12 // n],
            "project": project,
            "turns": rng.poisson(20, n),
            "tasks": 1 + rng.poisson(2, n),
            "ending": rng.choice(["finished", "error", "interrupted"], n, p=[0.9, 0.03, 0.07]),
            "open": index >= n - 3,
        }
    )


def fill(folder: Path, frame: pd.DataFrame) -> None:
    """Through the store's own methods, which takes far longer than the report."""
    store = Holdout(folder)
    for row in frame.itertuples():
        key, at = str(row.Index), row.started_at
        labels = {"client": row.client, "project": str(row.project)}
        store.assign(
            [key], SessionAssignment(key=key, arm=row.arm, holdout_rate=0.05, started_at=at, **labels)
        )
        fields = dict.fromkeys(("cost_usd", "known_usd", "upper_usd"), row.cost_usd)
        fields |= dict.fromkeys(("requested_model", "sent_model"), row.model)
        trial = Trial(task=key, arm=row.arm, repeat=0)
        call = Call(id=key, state="ended", trial=trial, attempt=0, started_at=at, **fields)
        counts = {"turns": row.turns, "tasks": row.tasks, "actions": 1, "simulated": True}
        store.append(Entry(session=key, at=at, call=call, model=row.model, ending=row.ending, **counts))
    store.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sessions", type=int, nargs="?", default=100_000)
    n = parser.parse_args().sessions
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "sessions.csv")
        sessions(n).to_csv(file, index=False)
        for method in ("betting", "bernstein"):
            timed(f"{n:,} sessions from a table, {method}", "ab", "--sessions", str(file), "--method", method)
        fill(Path(scratch), sessions(n))
        timed(
            f"{n:,} sessions from a store, with the page",
            "ab",
            "--store",
            scratch,
            "--html",
            f"{scratch}/ab.html",
        )
