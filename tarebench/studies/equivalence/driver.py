"""Asking every view that has no answer yet, within the budget."""

import logging
import random
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from datetime import UTC, datetime

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.experiment import Trial
from tarebench.gateway import Gateway, Ledger
from tarebench.providers.base import Provider
from tarebench.providers.simulator import SimulatedProvider, Simulator
from tarebench.providers.simulator.decisions import DecisionPolicy, Script
from tarebench.runner import signals
from tarebench.studies.equivalence import views
from tarebench.studies.equivalence.asking import Asker, Question
from tarebench.studies.equivalence.cases import Case
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.records import Answer, EquivalenceManifest
from tarebench.wire import DEFAULT_WIRE, encode

log = logging.getLogger(__name__)

GIVE_UP_AFTER = 3
"""This many views in a row that ran out of retries are an outage."""
_ROOM = 2
"""A view starts only if the budget covers this many calls at their worst case."""
_REPORT_EVERY_SECONDS = 10


def questions(manifest: EquivalenceManifest, cases: list[Case]) -> list[Question]:
    """A case's arms and views are asked together, in a shuffled order, so that drift hits all alike."""
    design, rng = manifest.design, random.Random(manifest.design.seed)
    pairs = [(arm, view) for arm in sorted(design.arms) for view in manifest.views]
    return [
        Question(case, Trial(task=case.id, arm=arm, repeat=repeat), view)
        for repeat in range(design.repeats)
        for case in rng.sample(cases, len(cases))
        for arm, view in rng.sample(pairs, len(pairs))
    ]


class Driver:
    def __init__(self, folder: Folder, cases: list[Case], budget: float | None, retries: int) -> None:
        self._folder, self._retries = folder, retries
        self._ledger = Ledger(folder.run.call_rows.append, budget)
        self._attempts: dict[tuple[Trial, str], int] = {}
        for call in folder.run.calls():
            self._ledger.count(call)
            asked = call.trial, call.thread
            self._attempts[asked] = max(call.attempt + 1, self._attempts.get(asked, 0))
        answered = {(answer.trial, answer.view) for answer in folder.answers}
        planned = questions(folder.manifest, cases)
        self._waiting = deque(each for each in planned if (each.trial, each.view) not in answered)
        self._planned, self._answered = len(planned), len(planned) - len(self._waiting)
        self._lock = threading.Condition()
        self._reserved: list[float] = []
        self._streaks: dict[tuple[str, str] | None, list[Answer]] = defaultdict(list)
        """Failures in a row: refusals by arm and view, and outages, which a resumed run asks again."""
        self._stop: str | None = None
        self._failure: str | None = None

    def drive(self, provider: Provider, workers: int) -> str | None:
        """Why some view is still unanswered, if one is."""
        manifest = self._folder.manifest
        with (
            self._serving(provider) as serving,
            Gateway(serving, manifest.prices, self._ledger) as gateway,
            signals.stopping(self._interrupt),
            ThreadPoolExecutor(workers) as pool,
        ):
            asker, reported = Asker(manifest, gateway), time.monotonic()
            running = [pool.submit(self._work, asker) for _ in range(workers)]
            while wait(running, timeout=0.5).not_done:
                if time.monotonic() - reported >= _REPORT_EVERY_SECONDS:
                    reported = time.monotonic()
                    self._report(provider)
            for future in running:
                future.result()
        self._report(provider)
        return None if self._answered == self._planned else self._stop or self._failure

    def _report(self, provider: Provider) -> None:
        spend = f"${self._ledger.known:.2f}{' simulated' * (not provider.paid)}"
        budget = f" of ${self._ledger.budget:.2f}" if self._ledger.budget else ""
        log.info("%d/%d views, %s%s", self._answered, self._planned, spend, budget)

    def _work(self, asker: Asker) -> None:
        try:
            while question := self._next():
                with self._reserving(question):
                    if not self._stop:
                        self._ask(asker, question)
        except BaseException:
            # An answer that cannot be saved must not be followed by more that are paid for.
            self._stop = "an error"
            raise

    def _next(self) -> Question | None:
        with self._lock:
            return self._waiting.popleft() if self._waiting and not self._stop else None

    @contextmanager
    def _reserving(self, question: Question) -> Iterator[None]:
        """A view that the budget cut short between two calls would be paid for again, so leave it room."""
        manifest, ledger = self._folder.manifest, self._ledger
        needed = 0.0
        if ledger.budget is not None:
            request = views.request(question.case, "full", 0) | {"max_tokens": manifest.design.max_tokens}
            model = manifest.prices.models[manifest.design.arms[question.trial.arm].model]
            needed = _ROOM * DEFAULT_WIRE.worst_case(
                request, encode(request), model, datetime.now(UTC).date()
            )
        with self._lock:
            self._lock.wait_for(lambda: not self._reserved or ledger.covers(needed + sum(self._reserved)))
            if not ledger.covers(needed):
                left = max((ledger.budget or 0) - ledger.upper, 0)
                self._stop = self._stop or (
                    f"${left:.2f} of budget_usd is left, and the next view may need ${needed:.2f}. "
                    "Raise budget_usd to go on"
                )
            self._reserved.append(needed)
        try:
            yield
        finally:
            with self._lock:
                self._reserved.remove(needed)
                self._lock.notify_all()

    def _ask(self, asker: Asker, question: Question) -> None:
        first = self._attempts.get((question.trial, question.view), 0)
        for attempt in range(first, first + self._retries + 1):
            try:
                self._keep(asker.ask(question, attempt))
                return
            except Fault as fault:
                self._failure = f"{question.trial.id}, {question.view}: {fault}"
                if fault.ending.stops_run:
                    self._stop = self._stop or str(fault)
                if self._stop:
                    return
                failed = question.answered(attempt, fault.ending)
        with self._lock:
            streak = self._streaks[_kind(failed)]
            streak.append(failed)
            if len(streak) >= GIVE_UP_AFTER:
                self._stop = self._stop or f"view after view failed. The last was {self._failure}"

    def _keep(self, answer: Answer) -> None:
        """A case is given up only once the same view of another shows that the refusal is not everyone's."""
        with self._lock:
            self._streaks.pop(None, None)
            for each in (answer, *self._streaks.pop((answer.trial.arm, answer.view), ())):
                self._folder.answers.append(each)
                self._answered += 1

    @contextmanager
    def _serving(self, provider: Provider) -> Iterator[Provider]:
        if not isinstance(provider, SimulatedProvider):
            yield provider
            return
        design = self._folder.manifest.design
        scripts = {
            each.key(design.seed): Script(
                each.case.id,
                each.trial.arm,
                design.arms[each.trial.arm].grader,
                each.case.messages,
                each.case.recorded.model_dump(),
            )
            for each in self._waiting
        }
        policy = DecisionPolicy(provider, scripts, design.seed)
        with Simulator(policy, self._folder.manifest.prices, provider) as simulator:
            yield provider.model_copy(update={"base_url": simulator.url})

    def _interrupt(self) -> None:
        """Views that are being asked are paid for, so they finish."""
        self._stop = "interrupted"


def _kind(failed: Answer) -> tuple[str, str] | None:
    return (failed.trial.arm, failed.view) if failed.ending == Ending.REQUEST_REJECTED else None
