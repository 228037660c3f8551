"""The scheduler of all paid jobs: which one runs next, which is tried again, and when to stop."""

import logging
import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from tarebench.core.config import Config
from tarebench.core.endings import Ending
from tarebench.core.experiment import Trial
from tarebench.core.records import Call, Outcome
from tarebench.core.text import dollars, readable
from tarebench.gateway import Ledger
from tarebench.runner.outage import OUTAGE_BLOCKS, Outages
from tarebench.store import Run

log = logging.getLogger(__name__)

Start = Callable[[Trial, int], Future[Outcome]]
"""Begins the numbered attempt at a job."""

# These say nothing of any arm, so the block is in no analysis and its other arms need not be paid for.
_OF_THE_MACHINE = (Ending.ENGINE_FAULT, Ending.GRADER_FAULT)
_PAUSE_GROWTH = 3
_LONGEST_PAUSE_SECONDS = 600
_TICK_SECONDS = 0.2


@dataclass(frozen=True)
class Stop:
    """Why a run ended early. It can be resumed."""

    ending: Ending
    detail: str


class Jobs(ABC):
    """A study's paid jobs. Each is named as a trial is, by its task, arm and repeat."""

    unit: str
    """What the jobs are called, such as `trial`."""
    batches: list[list[Trial]]
    """Every job, in running order. The budget admits a batch whole or not at all."""

    @abstractmethod
    def outcomes(self) -> Iterable[Outcome]:
        """The attempts that are on record."""

    @abstractmethod
    def record(self, outcome: Outcome) -> None:
        """Save how an attempt ended."""

    @abstractmethod
    def reserve(self, jobs: list[Trial], largest_call: float) -> float:
        """The dollars that must be left for these jobs to run side by side without being cut short."""

    @abstractmethod
    def describe(self, batch: list[Trial], largest_call: float) -> str:
        """A batch, for the message that the budget does not cover it."""

    def job_of(self, call: Call) -> Trial:
        return call.trial

    def waits_for(self, job: Trial) -> Trial | None:
        """A job of the same batch that must have had all its tries before this one starts."""
        return None

    def can_drop(self, ending: Ending) -> bool:
        """Whether this fault can be a job's own. Any other leaves the job for a resume."""
        return True


def _block(trial: Trial) -> tuple[str, int]:
    return trial.task, trial.repeat


class Scheduler:
    def __init__(self, jobs: Jobs, run: Run, config: Config) -> None:
        self.jobs = jobs
        self.stop: Stop | None = None
        self.graded: set[str] = set()
        self._run = run
        self._workers, self._retries, self._pause_s = config.workers, config.retries, config.retry_pause_s
        self._running: dict[Future[Outcome], Trial] = {}
        self._queue: deque[Trial] = deque()
        self._paused: dict[Trial, float] = {}
        """When each may be tried again."""
        self._faults: Counter[Trial] = Counter()
        self._exhausted: dict[tuple[str, int], list[Outcome]] = {}
        """Last attempts, held back until it is known whether their block is dropped."""
        self._lost: set[Trial] = set()
        # Reused trials do not show that the provider works now, and their arms may never meet an outage.
        arms = {job.arm for batch in jobs.batches for job in batch}
        fresh = arms - {each.trial.arm for each in jobs.outcomes() if each.reused}
        self._outages = Outages(fresh or arms, config.retries, jobs.can_drop)
        self._unfinished: Outcome | None = None
        """The last job that ran out of retries and was left for a resume."""
        self._attempts: dict[str, int] = {}
        self.ledger = Ledger(self._log, config.budget_usd)
        for call in run.calls():
            self.ledger.count(call)
            if not call.reused:
                self._outages.note_call(jobs.job_of(call), call)
            self._seen(jobs.job_of(call), call.attempt)
        for outcome in jobs.outcomes():
            self._note(outcome)
            if outcome.ending.is_fault and not outcome.ending.stops_run:
                self._outages.faults_before[outcome.trial] += 1
        if config.retry_dropped:
            self._lost.clear()

    @property
    def dropped(self) -> set[tuple[str, int]]:
        return set(map(_block, list(self._lost)))

    @property
    def held_up(self) -> bool:
        """Whether the provider, or the pause before a retry, keeps workers waiting."""
        return bool(self.ledger.notice() or (self._paused and len(self._running) < self._workers))

    def pending(self, batch: list[Trial]) -> list[Trial]:
        if not self._lost.isdisjoint(batch):
            return []
        return [trial for trial in batch if trial.id not in self.graded]

    def drive(self, batches: Iterable[list[Trial]], start: Start, tick: Callable[[], None]) -> None:
        """Return when `batches` are done or `stop` is set. After an interruption, call `finish`."""
        pending = (trials for batch in batches if (trials := self.pending(batch)))
        # What failed before goes last, so that it cannot hold up the rest.
        before = self._outages.faults_before
        waiting = deque(sorted(pending, key=lambda trials: any(before[trial] for trial in trials)))
        while not (self.stop and self.stop.ending == Ending.INTERRUPTED):
            self._end_pauses()
            while not self.stop and len(self._running) < self._workers and (trial := self._next(waiting)):
                self._running[start(trial, self._attempts.get(trial.id, -1) + 1)] = trial
            if not self._running:
                if self.stop or not self._paused:
                    break
                time.sleep(min(max(min(self._paused.values()) - time.monotonic(), 0), _TICK_SECONDS))
            for future in wait(self._running, timeout=_TICK_SECONDS, return_when=FIRST_COMPLETED).done:
                del self._running[future]
                self._handle(future.result())
                self._drop_settled()
            tick()
        if self._outages.never_worked():
            self._give_up()
        for block in list(self._exhausted):
            self._release(block, drop=not self.stop)
        if not self.stop and (last := self._unfinished):
            self.stop = Stop(last.ending, f"{last.trial.id}: {last.detail}")

    def interrupt(self) -> None:
        self.stop = Stop(Ending.INTERRUPTED, "interrupted")

    def finish(self) -> None:
        """Record the jobs that were running when the engine was shut down."""
        while self._running:
            self._record(self._running.popitem()[0].result())

    def _next(self, waiting: deque[list[Trial]]) -> Trial | None:
        """Take the first job that waits for no other, from a new batch if need be."""
        while True:
            unsettled = {*self._running.values(), *self._queue, *self._paused}
            for trial in self._queue:
                if self.jobs.waits_for(trial) not in unsettled:
                    self._queue.remove(trial)
                    return trial
            if not self._admit(waiting):
                return None

    def _admit(self, waiting: deque[list[Trial]]) -> bool:
        """Start a batch only if the budget covers it beside the jobs under way, so that none is cut short."""
        # With the engine down, every block would otherwise use up its first try during one pause.
        if not waiting or len(set(map(_block, self._paused))) >= self._workers + OUTAGE_BLOCKS:
            return False
        under_way = [*self._running.values(), *self._queue, *self._paused, *waiting[0]]
        needed = 0.0 if self.ledger.budget is None else self.jobs.reserve(under_way, self.ledger.largest)
        if self.ledger.covers(needed):
            self._queue += waiting.popleft()
            return True
        if not (self._running or self._paused):
            left = max((self.ledger.budget or 0) - self.ledger.upper, 0)
            batch = self.jobs.describe(waiting[0], self.ledger.largest)
            self.stop = Stop(
                Ending.BUDGET,
                f"{dollars(left)} of budget_usd is left, and {batch} may cost {dollars(needed)}. "
                "Raise budget_usd to go on",
            )
        return False

    def _handle(self, outcome: Outcome) -> None:
        trial, ending = outcome.trial, outcome.ending
        held = self._exhausted.get(_block(trial), [])
        if not ending.is_fault:
            self._record(outcome)
        elif ending.stops_run:
            self._record(outcome)
            self.stop = self.stop or Stop(ending, outcome.detail)
        elif any(each.ending in _OF_THE_MACHINE for each in held):
            self._record(outcome)
        elif self._faults[trial] < self._retries:
            self._record(outcome)
            self._retry(outcome)
        else:
            self._exhausted[_block(trial)] = [*held, outcome]
            self._outages.in_doubt[trial] = outcome
            if ending in _OF_THE_MACHINE:
                self._abandon(_block(trial))
        if self._outages.found():
            self._give_up()

    def _retry(self, outcome: Outcome) -> None:
        """The gateway has already waited for the provider, so only the machine's faults get a pause."""
        trial = outcome.trial
        if outcome.ending in _OF_THE_MACHINE:
            grown = self._pause_s * _PAUSE_GROWTH ** min(self._faults[trial], 20)
            pause = min(grown, max(self._pause_s, _LONGEST_PAUSE_SECONDS))
            self._paused[trial] = time.monotonic() + pause
            if pause >= 1 and not self.stop:
                said = f"{trial.id} is tried again in {pause:.0f} s, after: {outcome.detail[:300]}"
                log.info("%s", readable(said))
        else:
            self._queue.appendleft(trial)
        self._faults[trial] += 1

    def _end_pauses(self) -> None:
        for trial, until in reversed(list(self._paused.items())):
            if until <= time.monotonic():
                del self._paused[trial]
                self._queue.appendleft(trial)

    def _abandon(self, block: tuple[str, int]) -> None:
        self._queue = deque(trial for trial in self._queue if _block(trial) != block)
        self._paused = {trial: until for trial, until in self._paused.items() if _block(trial) != block}

    def _give_up(self) -> None:
        last = list(self._outages.in_doubt.values())[-1]
        unit = self.jobs.unit
        detail = f"{unit} after {unit} failed. The last, {last.trial.id}: {last.detail}"
        self.stop = self.stop or Stop(last.ending, detail)

    def _drop_settled(self) -> None:
        """A block is dropped after its other arms have run, so a resume owes a dropped block nothing."""
        if self._exhausted and not self.stop:
            unsettled = [*self._running.values(), *self._queue, *self._paused, *self._outages.in_doubt]
            busy = set(map(_block, unsettled))
            for block in [block for block in self._exhausted if block not in busy]:
                self._release(block, drop=True)

    def _release(self, block: tuple[str, int], *, drop: bool) -> None:
        for held in self._exhausted.pop(block):
            self._outages.in_doubt.pop(held.trial, None)
            dropped = drop and self.jobs.can_drop(held.ending)
            self._record(held.model_copy(update={"dropped": dropped}))
            if not dropped:
                self._unfinished = held

    def _log(self, call: Call) -> None:
        self._run.call_rows.append(call)
        self._outages.note_call(self.jobs.job_of(call), call)

    def _record(self, outcome: Outcome) -> None:
        self.jobs.record(outcome)
        self._note(outcome)

    def _note(self, outcome: Outcome) -> None:
        self._seen(outcome.trial, outcome.attempt)
        self._lost.discard(outcome.trial)
        if outcome.dropped:
            self._lost.add(outcome.trial)
        elif not outcome.ending.is_fault:
            self.graded.add(outcome.trial.id)
            if not outcome.reused:
                self._outages.note_graded(outcome)

    def _seen(self, trial: Trial, attempt: int) -> None:
        self._attempts[trial.id] = max(attempt, self._attempts.get(trial.id, 0))
