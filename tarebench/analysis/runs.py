"""A run's calls and outcomes, folded into one row per trial and judged look by look."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial

import numpy as np
import pandas as pd

from tarebench.analysis.contrast import Mask
from tarebench.analysis.judge import judge
from tarebench.analysis.looks import budgets, stages, stops
from tarebench.analysis.summary import Evidence, Look, Summary
from tarebench.analysis.table import ACTIONS, DOLLARS, SERVED, TOKENS, Blocks, column, tidy
from tarebench.analysis.words import count, spoken
from tarebench.core.design import Pair
from tarebench.core.experiment import Experiment
from tarebench.core.models import Json
from tarebench.core.prices import Model
from tarebench.core.records import Call, Manifest
from tarebench.store import Run

Key = tuple[str, str, int]
"""Task, arm and repeat."""

_ZEROS = dict.fromkeys(["turns", "latency_s", "cost_low_usd", "cost_high_usd", *DOLLARS.values()], 0.0)


def summarize(run: Run) -> Summary:
    """The verdict on a run, finished or not. It depends on nothing but the run's manifest and rows."""
    manifest = run.manifest
    experiment, design = manifest.experiment, manifest.experiment.analysis
    arms, ledger = list(experiment.arms), _Ledger(run)
    order = [(b[0].task, b[0].repeat) for b in experiment.blocks([task.id for task in manifest.suite.tasks])]
    settled = [
        (task, repeat) in ledger.dropped or all((task, arm, repeat) in ledger.graded for arm in arms)
        for task, repeat in order
    ]
    place = {block: index for index, block in enumerate(order)}
    places = np.array([place.get((task, repeat), len(order)) for task, _, repeat in ledger.trials], dtype=int)
    table = tidy(ledger.frame(manifest))

    def judged(blocks: int, alpha: float) -> Summary:
        attribution = partial(_differed, experiment, ledger)
        return judge(table[places < blocks], arms, design, alpha, attribution, ledger.faults, experiment.seed)

    looks: list[Look] = []
    alphas = budgets(design, len(order))
    for blocks, alpha in zip(stages(design, len(order))[:-1], alphas, strict=False):
        if not all(settled[:blocks]):
            break
        summary = judged(blocks, alpha)
        looks.append(Look(number=len(looks) + 1, blocks=blocks, alpha=alpha, stopped=stops(design, summary)))
        if looks[-1].stopped:
            break
    stopped = bool(looks) and looks[-1].stopped
    if not stopped:
        # Until the run ends, it has no claim on the budget of a stage that it has not reached.
        summary = judged(len(order), alphas[-1] if all(settled) else alphas[max(0, len(looks) - 1)])
    warnings = list(summary.warnings)
    if ledger.unhonoured:
        warnings.append(f"Another model than the one asked for answered {count(ledger.unhonoured, 'call')}.")
    facts = {
        "experiment": experiment.name,
        "run_id": manifest.run_id,
        "evidence": _evidence(manifest, ledger.simulated),
        "imported": False,
        "complete": stopped or all(settled),
        "stopped_at_look": len(looks) if stopped else None,
        "planned_blocks": len(order),
        "looks": tuple(looks),
        "spend_usd": ledger.spend,
        "unknown_calls": ledger.unknown,
        "spend_upper_usd": ledger.spend + ledger.unbilled,
        "warnings": tuple(warnings),
    }
    return spoken(summary.model_copy(update=facts))


def _evidence(manifest: Manifest, simulated: bool) -> Evidence:
    if simulated or manifest.upstream == "simulated":
        return "simulated"
    return "unverified" if manifest.upstream == "unverified" else "D" if manifest.suite.real else "C"


@dataclass(slots=True)
class _Trial:
    attempt: int
    row: Json
    first_call: datetime | None = None
    served: set[tuple[str, str | None]] = field(default_factory=set)
    """Each model and effort that answered."""

    def add(self, call: Call, served: str, priced: Callable[[str], Model | None]) -> None:
        row = self.row
        if self.first_call is None or call.started_at < self.first_call:
            self.first_call, row["warm_start"] = call.started_at, call.usage.cache_read > 0
        if not call.answered:
            return
        self.served.add((served, call.effort))
        row[SERVED + served] = row.get(SERVED + served, 0) + 1
        row["turns"] += 1
        row["latency_s"] += np.nan if call.latency_s is None else call.latency_s
        row["cost_low_usd"] += call.known_usd
        row["cost_high_usd"] += call.upper_usd
        row["cost_usd"] += np.nan if call.cost_usd is None else call.known_usd
        for charge in call.charges:
            model = priced(charge.model)
            dollars = model.dollars(charge.usage, call.started_at.date()) if model else {}
            for kind, name in TOKENS.items():
                row[name] += np.nan if call.cost_usd is None else getattr(charge.usage, kind)
                row[DOLLARS[kind]] += dollars.get(kind, 0) * charge.factor


class _Ledger:
    """One pass over each file. Calls are added up as they are read, never held."""

    def __init__(self, run: Run) -> None:
        self.trials: dict[Key, _Trial] = {}
        self.graded: set[Key] = set()
        self.dropped: dict[tuple[str, int], str] = {}
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.spend = self.unbilled = 0.0
        self.unknown = self.unhonoured = 0
        self.simulated = False
        self._read_outcomes(run)
        self._read_calls(run)

    def _read_outcomes(self, run: Run) -> None:
        for outcome in run.outcomes:
            trial = outcome.trial
            key = trial.task, trial.arm, trial.repeat
            if outcome.ending.is_fault:
                self.faults[trial.arm][outcome.ending.value] += 1
            if key in self.graded or self.dropped.get((trial.task, trial.repeat)) == trial.arm:
                continue
            if outcome.dropped:
                self.dropped[trial.task, trial.repeat] = trial.arm
            elif not outcome.ending.is_fault:
                self.graded.add(key)
            row: Json = _ZEROS | dict.fromkeys([*TOKENS.values(), "cost_usd", "rate_limit_errors"], 0)
            row |= {ACTIONS + kind: times for kind, times in outcome.actions.items()}
            row |= {"ending": outcome.ending.value, "seconds": outcome.seconds, "reworked": outcome.reworked}
            row["solved"] = float(bool(outcome.solved)) if key in self.graded else np.nan
            self.trials[key] = _Trial(outcome.attempt, row)

    def _read_calls(self, run: Run) -> None:
        prices = run.manifest.prices
        find = cache(prices.find)
        for call in run.calls():
            self.spend += call.known_usd
            self.simulated |= call.simulated
            if call.cost_usd is None:
                self.unknown += 1
                self.unbilled += max(0.0, call.upper_usd - call.known_usd)
            sent, served = (find(n) or n for n in (call.sent_model, call.served_model or "unknown"))
            self.unhonoured += call.answered and call.served_model is not None and sent != served
            if trial := self.trials.get((call.trial.task, call.trial.arm, call.trial.repeat)):
                trial.row["rate_limit_errors"] += call.status == 429
                if call.attempt == trial.attempt:
                    trial.add(call, served, lambda name: prices.models.get(find(name) or ""))

    def frame(self, manifest: Manifest) -> pd.DataFrame:
        rows = pd.DataFrame([trial.row for trial in self.trials.values()] or {"solved": []})
        rows[["task", "arm", "repeat"]] = pd.DataFrame(list(self.trials), columns=["task", "arm", "repeat"])
        return rows.assign(category=rows.task.map({task.id: task.category for task in manifest.suite.tasks}))


def _differed(experiment: Experiment, ledger: _Ledger, blocks: Blocks, pair: Pair) -> Mask:
    """The blocks in which something that the arms' configurations do not share left a trace."""
    one, other = experiment.arms[pair.arm], experiment.arms[pair.control]
    differed = np.full(len(blocks.first), one.agent != other.agent)
    for name, arm, rival in ((pair.arm, one, other), (pair.control, other, one)):
        rows = blocks.arms[name]
        own = {ACTIONS + spec["kind"] for spec in arm.interventions if spec not in rival.interventions}
        for kind in own & set(rows.columns):
            differed |= column(rows, kind) > 0
        if arm.rework != rival.rework:
            differed |= column(rows, "reworked") > 0
    if any(getattr(one, name) != getattr(other, name) for name in ("model", "plan_model", "effort")):
        for index, (task, repeat) in enumerate(zip(blocks.first.task, blocks.first["repeat"], strict=True)):
            ours, theirs = (
                ledger.trials[task, name, int(repeat)].served for name in (pair.arm, pair.control)
            )
            differed[index] |= bool(ours and theirs) and ours != theirs
    return differed
