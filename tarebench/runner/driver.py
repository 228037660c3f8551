"""Deciding which trial runs next, which is tried again, and when to stop."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from tarebench.core.endings import Ending
from tarebench.core.experiment import Trial
from tarebench.core.records import Outcome
from tarebench.core.task import Task
from tarebench.gateway import Ledger
from tarebench.runner.engine import Submit
from tarebench.runner.worker import Job
from tarebench.store import Run

# This many blocks failing, with nothing of their arms graded in between, is an outage and drops none.
OUTAGE_BLOCKS = 3
# A trial that has run out of retries in this many earlier sittings is failing on its own account.
PATIENCE = 2


@dataclass(frozen=True)
class Stop:
    """Why a run ended early. It can be resumed."""

    ending: Ending
    detail: str


def _block(trial: Trial) -> tuple[str, int]:
    return trial.task, trial.repeat


class Driver:
    def __init__(self, run: Run, tasks: list[Task], budget: float | None, workers: int) -> None:
        self.stop: Stop | None = None
        self.graded: set[str] = set()
        self.dropped: set[tuple[str, int]] = set()
        self._run = run
        self._experiment = run.manifest.experiment
        self._tasks = {task.id: task for task in tasks}
        self._workers = workers
        self._running: dict[Future[Outcome], Trial] = {}
        self._queue: deque[Trial] = deque()
        self._faults: Counter[str] = Counter()
        self._faults_before: Counter[str] = Counter()
        self._working_arms: set[str] = set()
        self._exhausted: dict[tuple[str, int], Outcome] = {}
        self._images: dict[str, str | None] = {}
        self._attempts: dict[str, int] = {}
        self.ledger = Ledger(run.call_rows.append, budget)
        for call in run.calls():
            self.ledger.count(call)
            self._seen(call.trial, call.attempt)
        for outcome in run.outcomes:
            self._note(outcome)
            if outcome.ending.is_fault and not outcome.ending.stops_run:
                self._faults_before[outcome.trial.id] += 1

    def pending(self, block: list[Trial]) -> list[Trial]:
        return (
            []
            if _block(block[0]) in self.dropped
            else [trial for trial in block if trial.id not in self.graded]
        )

    def drive(self, blocks: Iterable[list[Trial]], submit: Submit, tick: Callable[[], None]) -> None:
        """Return when `blocks` are done or `stop` is set. After an interruption, call `finish`."""
        pending = (trials for block in blocks if (trials := self.pending(block)))
        # What failed before goes last, so that it cannot hold up the rest.
        waiting = deque(sorted(pending, key=lambda trials: any(self._faults_before[t.id] for t in trials)))
        while not (self.stop and self.stop.ending == Ending.INTERRUPTED):
            while (
                not self.stop and len(self._running) < self._workers and (self._queue or self._admit(waiting))
            ):
                trial = self._queue.popleft()
                if _block(trial) not in self.dropped and _block(trial) not in self._exhausted:
                    self._running[submit(self._job(trial))] = trial
            if not self._running:
                break
            for future in wait(self._running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                del self._running[future]
                self._handle(future.result())
            tick()
        if any(outcome.trial.arm not in self._working_arms for outcome in self._exhausted.values()):
            self._give_up()
        self._flush(drop=not self.stop)

    def interrupt(self) -> None:
        self.stop = Stop(Ending.INTERRUPTED, "interrupted")

    def finish(self) -> None:
        """Record the trials that were running when the engine was shut down."""
        while self._running:
            self._record(self._running.popitem()[0].result())

    def _admit(self, waiting: deque[list[Trial]]) -> bool:
        """Start a block only if the budget covers its trials up to their limit, so none is cut short."""
        if not waiting:
            return False
        limit = self._experiment.limits.cost_usd
        needed = limit * (len(self._running) + len(waiting[0])) + self.ledger.largest
        if self.ledger.covers(needed):
            self._queue += waiting.popleft()
            return True
        if not self._running:
            left = max((self.ledger.budget or 0) - self.ledger.upper, 0)
            self.stop = Stop(
                Ending.BUDGET,
                f"${left:.2f} of budget_usd is left, and the next block may cost ${needed:.2f} "
                f"({len(waiting[0])} trials with limits.cost_usd={limit:g}). Raise budget_usd to go on",
            )
        return False

    def _job(self, trial: Trial) -> Job:
        attempt = self._attempts.get(trial.id, -1) + 1
        return Job(trial, attempt, self._tasks[trial.task], self._images.get(trial.task))

    def _handle(self, outcome: Outcome) -> None:
        trial, ending = outcome.trial, outcome.ending
        if not ending.is_fault:
            self._record(outcome)
            if not self.stop:
                self._flush(drop=True, arm=trial.arm)
        elif ending.stops_run:
            self._record(outcome)
            self.stop = self.stop or Stop(ending, outcome.detail)
        elif self._faults[trial.id] < self._experiment.retries:
            self._faults[trial.id] += 1
            self._record(outcome)
            self._queue.appendleft(trial)
        elif _block(trial) in self._exhausted:
            self._record(outcome)
        else:
            # Its block is dropped only once another trial of its arm shows that the fault is not everyone's.
            self._exhausted[_block(trial)] = outcome
            hopeless = PATIENCE * (self._experiment.retries + 1)
            if (
                sum(self._faults_before[held.trial.id] < hopeless for held in self._exhausted.values())
                >= OUTAGE_BLOCKS
            ):
                self._give_up()

    def _give_up(self) -> None:
        last = list(self._exhausted.values())[-1]
        self.stop = self.stop or Stop(
            last.ending, f"trial after trial failed. The last, {last.trial.id}: {last.detail}"
        )

    def _flush(self, *, drop: bool, arm: str | None = None) -> None:
        for block, held in list(self._exhausted.items()):
            if arm in (None, held.trial.arm):
                self._record(self._exhausted.pop(block).model_copy(update={"dropped": drop}))

    def _record(self, outcome: Outcome) -> None:
        self._run.record(outcome)
        self._note(outcome)

    def _note(self, outcome: Outcome) -> None:
        self._seen(outcome.trial, outcome.attempt)
        if outcome.dropped:
            self.dropped.add(_block(outcome.trial))
        elif not outcome.ending.is_fault:
            self.graded.add(outcome.trial.id)
            self._working_arms.add(outcome.trial.arm)
            self._images[outcome.trial.task] = outcome.image

    def _seen(self, trial: Trial, attempt: int) -> None:
        self._attempts[trial.id] = max(attempt, self._attempts.get(trial.id, 0))
