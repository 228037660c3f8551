"""Tidy rows, and run folders written through the real store with no driver."""

from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
import pandas as pd
import pytest

from tarebench.core.experiment import Experiment
from tarebench.core.prices import Catalog, Usage
from tarebench.core.records import Call, Charge, Manifest, Outcome
from tarebench.store import Run

MODEL = "claude-sonnet-5-5"
START = datetime(2026, 12, 1, tzinfo=UTC)
PRICES = Catalog.load()


class Writer:
    """Arms are given as their differences from a plain one; the first is the control."""

    def __init__(
        self, path, arms=None, tasks=8, repeats=1, upstream="real", real=False, coupled=False, **design
    ):
        arms = arms or {"plain": {}, "cut": {"interventions": [{"kind": "truncate"}]}}
        experiment = Experiment(
            name="test",
            arms={name: {"agent": {"kind": "builtin"}, "model": MODEL} | arm for name, arm in arms.items()},
            analysis={"control": next(iter(arms))} | design,
            repeats=repeats,
            coupled=coupled,
        )
        ids = [f"t{index}" for index in range(tasks)]
        infos = [{"id": id, "category": "ab"[index % 2], "digest": ""} for index, id in enumerate(ids)]
        self.run, self.blocks, self._ids = Run(path), experiment.blocks(ids), count()
        self.run.save(
            Manifest(
                run_id="r",
                created_at=START,
                experiment=experiment,
                suite={"name": "s", "real": real, "grader": {}, "tasks": infos},
                provider={},
                upstream=upstream,
                sandbox={},
                versions={},
                prices=PRICES,
            )
        )

    def call(self, trial, output=1000, cache_read=0, model=MODEL, **fields):
        usage, number = Usage(output=output, cache_read=cache_read), next(self._ids)
        cost = sum(PRICES.models[model].dollars(usage, START.date()).values())
        usual = {
            "id": str(number),
            "state": "ended",
            "attempt": 0,
            "started_at": START + timedelta(seconds=number),
            "status": 200,
            "latency_s": 2.0,
            "charges": [Charge(model=model, usage=usage)],
        }
        usual |= dict.fromkeys(["requested_model", "sent_model", "served_model"], model)
        usual |= dict.fromkeys(["cost_usd", "known_usd", "upper_usd"], cost)
        self.run.call_rows.append(Call(trial=trial, **usual | fields))
        return cost

    def end(self, trial, **fields):
        usual = {"attempt": 0, "ending": "finished", "solved": True, "started_at": START, "seconds": 5}
        self.run.outcomes.append(Outcome(trial=trial, **usual | fields))

    def fill(self, blocks, factor=0.5, actions=None):
        """Every arm but `plain` costs about `factor` times as much, and records `actions`."""
        for index, block in enumerate(blocks):
            for trial in block:
                if trial.arm == "plain":
                    self.call(trial)
                    self.end(trial)
                else:
                    self.call(trial, output=round(1000 * factor) + 10 * (index % 7 - 3))
                    self.end(trial, actions={"truncate": 1} if actions is None else actions)


@pytest.fixture
def writer(tmp_path):
    folders = count()
    return lambda *args, **settings: Writer(tmp_path / str(next(folders)), *args, **settings)


@pytest.fixture
def rows():
    """Tidy rows, all solved, for `plain` and for arms that cost the given multiples of it."""

    def build(tasks=120, repeats=1, **factors):
        factors = {"plain": 1} | factors
        cells = [list(factors), range(tasks), range(repeats)]
        table = pd.MultiIndex.from_product(cells, names=["arm", "task", "repeat"]).to_frame(index=False)
        noise = np.random.default_rng(0).lognormal(0, 0.2, len(table))
        return table.assign(solved=1.0, cost_usd=table.arm.map(factors) * noise)

    return build
