"""A run's rows, summed by attempt. A call is read in full only when its trial is opened."""

from collections import defaultdict
from dataclasses import dataclass, field

from pydantic import ConfigDict

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Stored
from tarebench.core.records import WARM, Call, Outcome
from tarebench.store import Run
from tarebench.store.rows import MAX_ROW_BYTES, parse
from tarebench.viewer.models import TrialLine

UNFINISHED = "unfinished"


class _CallCost(Stored):
    model_config = ConfigDict(extra="ignore")

    id: str
    trial: Trial
    attempt: int
    purpose: str = ""
    known_usd: float = 0.0
    cost_usd: float | None = None
    simulated: bool = False


@dataclass(slots=True)
class AttemptRows:
    outcome: Outcome | None = None
    dollars: float = 0.0
    places: dict[str, int] = field(default_factory=dict)
    """Where each call's latest row begins in calls.jsonl, in the order in which the calls started."""
    unknown: set[str] = field(default_factory=set)

    @property
    def ending(self) -> str:
        return self.outcome.ending.value if self.outcome else UNFINISHED

    @property
    def graded(self) -> bool:
        return self.outcome is not None and not (self.outcome.ending.is_fault or self.outcome.dropped)


class RunRows:
    """The rows of a run at one moment."""

    def __init__(self, run: Run) -> None:
        self._path = run.call_rows.path
        self.simulated = run.manifest.upstream == "simulated"
        trials: dict[Trial, dict[int, AttemptRows]] = defaultdict(lambda: defaultdict(AttemptRows))
        # Outcomes come first, so that a trial which ends meanwhile is not shown with a part of its calls.
        for outcome in run.outcomes:
            if not (attempt := trials[outcome.trial][outcome.attempt]).graded:
                attempt.outcome = outcome
        if self._path.exists():
            self._add_calls(trials)
        self.trials = {trial: dict(sorted(attempts.items())) for trial, attempts in trials.items()}

    def _add_calls(self, trials: dict[Trial, dict[int, AttemptRows]]) -> None:
        place, name = 0, str(self._path)
        with self._path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 1):
                if len(line) == MAX_ROW_BYTES:
                    raise InputError(f"{name}, line {number}: a row may hold at most 1 MiB.")
                if line.endswith(b"\n") and line.strip():
                    call = parse(_CallCost, line, f"{name}, line {number}")
                    # A call that only rebuilt a coupled arm's cache is no step, and is in no arm's cost.
                    if call.purpose != WARM:
                        attempt = trials[call.trial][call.attempt]
                        attempt.places[call.id] = place
                        attempt.dollars += call.known_usd
                        (attempt.unknown.add if call.cost_usd is None else attempt.unknown.discard)(call.id)
                    self.simulated |= call.simulated
                place += len(line)

    def line(self, trial: Trial, number: int | None = None) -> TrialLine:
        """One attempt: by default the one that was graded, or else the latest."""
        attempts = self.trials[trial]
        if number is None:
            number = next((each for each in attempts if attempts[each].graded), max(attempts))
        attempt = attempts[number]
        return TrialLine(
            task=trial.task,
            arm=trial.arm,
            repeat=trial.repeat,
            attempt=number,
            solved=bool(attempt.outcome.solved) if attempt.outcome and attempt.graded else None,
            ending=attempt.ending,
            dollars=attempt.dollars,
            unknown_calls=len(attempt.unknown),
            steps=len(attempt.places),
            earlier_dollars=sum(each.dollars for each in attempts.values() if each is not attempt),
        )

    def calls(self, attempt: AttemptRows) -> list[Call]:
        if not attempt.places:
            return []
        calls = []
        with self._path.open("rb") as file:
            for place in attempt.places.values():
                file.seek(place)
                calls.append(parse(Call, file.readline(), str(self._path)))
        return calls
