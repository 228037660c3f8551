"""A run's calls and outcomes, summed into one row per trial."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache

import numpy as np
import pandas as pd

from tarebench.analysis.as_billed import AMOUNTS, COSTS
from tarebench.analysis.fault_costs import FaultCosts
from tarebench.analysis.table import ACTIONS, CLAIMS, DOLLARS, ROLES, SERVED, SPAWNS, TOKENS, USES
from tarebench.core.endings import Ending, blames_arm
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model
from tarebench.core.records import DELEGATING_TOOLS, Call, Coupling, Manifest, Outcome, Spawn
from tarebench.store import Run

Key = tuple[str, str, int]
"""Task, arm and repeat."""

_ZEROS = dict.fromkeys(["turns", "latency_s", "cost_low_usd", "cost_high_usd", *DOLLARS.values()], 0.0)
_ARMS_FAULTS = {ending for ending in Ending if ending.is_fault and blames_arm(ending)}


@dataclass(slots=True)
class TrialRow:
    attempt: int
    row: Json
    first_call: datetime | None = None
    served: set[tuple[str, str | None]] = field(default_factory=set)
    """Each model and effort that answered."""
    delegated: bool = False
    """The parent's latest turn started a subagent."""

    def add(self, call: Call, served: str, priced: Callable[[str], Model | None]) -> None:
        row = self.row
        if self.first_call is None or call.started_at < self.first_call:
            self.first_call, row["warm_start"] = call.started_at, call.usage.cache_read > 0
        if not call.answered:
            return
        self.served.add((served, call.effort))
        row[SERVED + served] = row.get(SERVED + served, 0) + 1
        row["turns"] += 1
        role = ROLES + self._role(call)
        row[role] = row.get(role, 0) + call.known_usd
        row["latency_s"] += np.nan if call.latency_s is None else call.latency_s
        row["cost_low_usd"] += call.known_usd
        row["cost_high_usd"] += call.upper_usd
        row["cost_usd"] += np.nan if call.cost_usd is None else call.known_usd
        for charge in call.charges:
            model = priced(charge.model)
            dollars = model.dollars(charge.usage, call.price_day) if model else {}
            for kind, name in TOKENS.items():
                row[name] += np.nan if call.cost_usd is None else getattr(charge.usage, kind)
                row[DOLLARS[kind]] += dollars.get(kind, 0) * charge.factor

    def _role(self, call: Call) -> str:
        if call.by_subagent:
            return "subagent"
        reads_report, self.delegated = self.delegated, not DELEGATING_TOOLS.isdisjoint(call.tools_called)
        return "coordination" if reads_report or self.delegated else "parent"


class TrialRows:
    """One pass over each file. Calls are added up as they are read, never held."""

    def __init__(self, run: Run) -> None:
        self.trials: dict[Key, TrialRow] = {}
        self.graded: set[Key] = set()
        self.dropped: dict[tuple[str, int], str] = {}
        self.retried: set[tuple[str, int]] = set()
        """Blocks that were dropped and then run again."""
        self.stated: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
        """By arm, the upstream's dollars and the meter's, over the calls whose cost the upstream stated."""
        self._bills: dict[Key, FaultCosts] = defaultdict(FaultCosts)
        self._given_up: set[Key] = set()
        self._lost: set[Key] = set()
        self.faults: dict[str, Counter[str]] = defaultdict(Counter)
        self.spend = self.unbilled = 0.0
        self.unknown = self.unhonoured = 0
        self.simulated = False
        self.couplings: dict[Key, Coupling] = {}
        self.shared_usd = self.warming_usd = 0.0
        """What the arms are charged and was not billed, and what was billed and no arm is charged."""
        self.unwarmed: Counter[str] = Counter()
        """By arm, the calls that failed to warm its cache."""
        self._control = run.manifest.experiment.analysis.control
        self._followers: dict[Key, list[Key]] = defaultdict(list)
        """For a trial of the control, the trials that its failed attempts are billed to as well."""
        self._read_outcomes(run)
        self._share_faults()
        self._read_calls(run)

    def _read_outcomes(self, run: Run) -> None:
        once_dropped: set[Key] = set()
        for outcome in run.outcomes:
            trial = outcome.trial
            key = trial.task, trial.arm, trial.repeat
            if outcome.ending.is_fault:
                self.faults[trial.arm][outcome.ending.value] += 1
            if key in self.graded:
                continue
            if key in once_dropped:
                self.retried.add((trial.task, trial.repeat))
            self._note(key, outcome, retried=key in once_dropped)
            if outcome.dropped:
                once_dropped.add(key)
            row: Json = _ZEROS | dict.fromkeys([*TOKENS.values(), "cost_usd", "rate_limit_errors"], 0)
            row |= {ACTIONS + kind: times for kind, times in outcome.actions.items()}
            row |= {USES + label: times for label, times in outcome.uses.items()}
            row |= {"ending": outcome.ending.value, "seconds": outcome.seconds, "reworked": outcome.reworked}
            prices, day, routes = run.manifest.prices, outcome.started_at.date(), run.manifest.routes
            day = run.manifest.created_at.date() if outcome.reused else day
            row |= Counter(
                SPAWNS + fact for spawn in outcome.spawns for fact in _spawn_facts(spawn, prices, day)
            )
            row["looked_unfinished"] = (
                np.nan if outcome.looked_unfinished is None else outcome.looked_unfinished
            )
            row["routed_here"] = routes.get(trial.task) == trial.arm if routes else np.nan
            row |= {column: outcome.claims.get(claim, np.nan) for claim, column in CLAIMS.items()}
            row["solved"] = float(bool(outcome.solved)) if key in self.graded else np.nan
            if run.manifest.experiment.coupled:
                row["forked"] = 0.0 if trial.arm == self._control else _forked(outcome.coupling)
            if outcome.coupling and key in self.graded:
                self.couplings[key] = outcome.coupling
            self.trials[key] = TrialRow(outcome.attempt, row)
        self.dropped = {(task, repeat): arm for task, arm, repeat in sorted(self._given_up)}

    def _note(self, key: Key, outcome: Outcome, *, retried: bool) -> None:
        """The latest outcome makes a trial graded, dropped or lost. Earlier attempts stay billed."""
        ending = outcome.ending
        graded, blamed = not (ending.is_fault or outcome.dropped), ending in _ARMS_FAULTS
        if graded:
            self.graded.add(key)
        if graded or blamed:
            self._bills[key].include(outcome.attempt, graded=graded)
        (self._given_up.add if outcome.dropped else self._given_up.discard)(key)
        # Stopping the retry of a dropped trial does not undo its loss.
        if not (retried and ending.stops_run):
            (self._lost.add if blamed else self._lost.discard)(key)

    def _share_faults(self) -> None:
        """A coupled arm follows only an attempt that went well. Alone, it would have met the others too."""
        for key, coupling in self.couplings.items():
            if coupling.status == "shared" or coupling.shared_calls or coupling.reason == "control_lost":
                control = self._control_of(key)
                self._followers[control].append(key)
                for attempt in self._bills[control].attempts.keys() - {self._bills[control].graded}:
                    self._bills[key].include(~attempt, graded=False)

    def _control_of(self, key: Key) -> Key:
        return key[0], self._control, key[2]

    def _read_calls(self, run: Run) -> None:
        prices = run.manifest.prices
        find = cache(prices.find)
        priced = cache(lambda name: prices.models.get(find(name) or ""))
        for call in run.calls():
            self._add_spend(call)
            if call.warming:
                continue
            sent, served = (find(n) or n for n in (call.sent_model, call.served_model or "unknown"))
            if call.answered and call.served_model is not None and not call.shared:
                self.unhonoured += sent != served
            if trial := self.trials.get(key := (call.trial.task, call.trial.arm, call.trial.repeat)):
                self._bills[key].add(call, priced)
                trial.row["rate_limit_errors"] += call.status == 429
                if call.attempt == trial.attempt:
                    trial.add(call, served, priced)
            for follower in self._followers.get(key, ()):
                if ~call.attempt in self._bills[follower].attempts:
                    self._bills[follower].add(call.model_copy(update={"attempt": ~call.attempt}), priced)
        for bill in self._bills.values():
            bill.close()

    def _add_spend(self, call: Call) -> None:
        self.spend += call.spend_usd
        self.simulated |= call.simulated
        self.shared_usd += call.known_usd - call.spend_usd
        if call.warming:
            self.warming_usd += call.known_usd
            self.unwarmed[call.trial.arm] += not call.answered
        if call.copied:
            return
        if call.stated_usd is not None:
            metered = min(max(call.stated_usd, call.spend_usd), call.spend_upper_usd)
            self.stated[call.trial.arm] += call.stated_usd, metered
        if call.cost_usd is None:
            self.unknown += 1
            self.unbilled += max(0.0, call.upper_usd - call.known_usd)

    def bills(self) -> pd.DataFrame:
        """As `analysis.as_billed` describes them, in the order of `frame`."""
        rows = []
        for own in self.trials:
            # Where the control was lost, an arm that would have followed it is lost with it.
            control = self._control_of(own)
            key = control if control in self._lost and own in self._followers.get(control, ()) else own
            trial, bill, lost = self.trials[key], self._bills[key], key in self._lost
            cost, low, high = (trial.row[name] if key in self.graded else 0.0 for name in COSTS)
            costs = cost + bill.low if bill.low == bill.high else np.nan, low + bill.low, high + bill.high
            estimated = max(0.0, round(bill.high - bill.known, 12))
            amounts = bill.high, estimated, bill.rewrites, bill.rewrite_usd, bill.graded_rewrite_usd
            excess = bill.excess_usd, bill.restart_excess_usd
            rows.append((*costs, *amounts, *excess, lost, key in self._given_up and not lost))
        frame = pd.DataFrame(rows, columns=[*COSTS, *AMOUNTS, "lost", "void"], dtype=float)
        return frame.astype({"lost": bool, "void": bool})

    def frame(self, manifest: Manifest) -> pd.DataFrame:
        rows = pd.DataFrame([trial.row for trial in self.trials.values()] or {"solved": []})
        rows[["task", "arm", "repeat"]] = pd.DataFrame(list(self.trials), columns=["task", "arm", "repeat"])
        return rows.assign(category=rows.task.map({task.id: task.category for task in manifest.suite.tasks}))


def _forked(coupling: Coupling | None) -> float:
    """0 for a trial that is the control's throughout, 1 for one that shared only its start, or else NaN."""
    if coupling and coupling.status == "shared":
        return 0.0
    return 1.0 if coupling and coupling.shared_calls else np.nan


def _spawn_facts(spawn: Spawn, catalog: Catalog, day: date) -> Iterator[str]:
    yield from ("spawns", spawn.reason)
    if spawn.served_model is None:
        return
    if spawn.served_model != spawn.chosen_model:
        yield "not_honoured"
    asked, served = (
        catalog.models[name].price(day).output for name in (spawn.requested_model, spawn.served_model)
    )
    if asked != served:
        yield "downshifted" if served < asked else "upshifted"
