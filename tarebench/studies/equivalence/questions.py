"""The study's questions as the scheduler's jobs. A question is one view of one case, put to one arm."""

import random
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, partial

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.experiment import Trial
from tarebench.core.records import Call, Outcome
from tarebench.gateway import Gateway
from tarebench.providers.base import Provider
from tarebench.providers.simulator import SimulatedProvider, Simulator
from tarebench.providers.simulator.decisions import DecisionPolicy, Script
from tarebench.runner import signals
from tarebench.runner.progress import Progress
from tarebench.runner.scheduler import Jobs, Scheduler
from tarebench.studies.equivalence import views
from tarebench.studies.equivalence.asking import Asker, Question
from tarebench.studies.equivalence.cases import Case
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.records import EquivalenceManifest
from tarebench.studies.equivalence.setup import EquivalenceSetup
from tarebench.wire import DEFAULT_WIRE, encode

_RESERVED_CALLS = 2
"""A view that the budget cut short between two calls would be paid for again, so both are reserved."""


def _job(trial: Trial, view: str) -> Trial:
    """To the scheduler each view of an arm is an arm, since a provider may refuse one view alone."""
    return trial.model_copy(update={"arm": f"{trial.arm}:{view}"})


class Questions(Jobs):
    """A case's arms and views are asked together, in a shuffled order, so that drift hits all alike."""

    unit = "view"

    def __init__(self, folder: Folder, cases: list[Case]) -> None:
        self._folder, self._design = folder, folder.manifest.design
        rng = random.Random(self._design.seed)
        pairs = [(arm, view) for arm in sorted(self._design.arms) for view in folder.manifest.views]
        questions = (
            Question(case, Trial(task=case.id, arm=arm, repeat=repeat), view)
            for repeat in range(self._design.repeats)
            for case in rng.sample(cases, len(cases))
            for arm, view in rng.sample(pairs, len(pairs))
        )
        self.by_job = {_job(each.trial, each.view): each for each in questions}
        self.batches = [[job] for job in self.by_job]
        self._worst_call = cache(self._worst_case)

    def attempt(self, asker: Asker, job: Trial, attempt: int) -> Outcome:
        """Ask the question, and save its answer at once."""
        outcome = partial(Outcome, trial=job, attempt=attempt, started_at=datetime.now(UTC), seconds=0)
        try:
            answer = asker.ask(self.by_job[job], attempt)
        except Fault as fault:
            return outcome(ending=fault.ending, detail=str(fault))
        self._folder.answers.append(answer)
        return outcome(ending=answer.ending)

    def outcomes(self) -> Iterator[Outcome]:
        for answer in self._folder.answers:
            yield Outcome(
                trial=_job(answer.trial, answer.view),
                attempt=answer.attempt,
                ending=answer.ending,
                dropped=answer.ending.is_fault,
                started_at=self._folder.manifest.created_at,
                seconds=0,
            )

    def record(self, outcome: Outcome) -> None:
        if outcome.dropped:
            self._folder.answers.append(self.by_job[outcome.trial].answered(outcome.attempt, outcome.ending))

    def reserve(self, jobs: list[Trial], largest_call: float) -> float:
        return _RESERVED_CALLS * sum(map(self._worst_call, jobs))

    def describe(self, batch: list[Trial], largest_call: float) -> str:
        return "the next view"

    def job_of(self, call: Call) -> Trial:
        return _job(call.trial, call.thread)

    def can_drop(self, ending: Ending) -> bool:
        return ending == Ending.REQUEST_REJECTED

    def _worst_case(self, job: Trial) -> float:
        question = self.by_job[job]
        name, request = self._design.arms[question.trial.arm].model, views.request(question.case, "full", 0)
        request = DEFAULT_WIRE.with_model(request, name, self._design.max_tokens, None)
        model = self._folder.manifest.prices.models[name]
        return DEFAULT_WIRE.worst_case(request, encode(request), model, datetime.now(UTC).date())


def ask_all(setup: EquivalenceSetup, folder: Folder) -> str | None:
    """Ask every question that has no answer yet. Return why one is still unanswered, if one is."""
    manifest, questions = folder.manifest, Questions(folder, setup.tasks)
    scheduler = Scheduler(questions, folder.run, setup.config)
    with (
        _serving(setup.provider, manifest, questions.by_job.values()) as provider,
        Gateway(provider, manifest.prices, scheduler.ledger) as gateway,
        signals.stopping(scheduler.interrupt),
        Progress(scheduler, simulated=not provider.paid) as progress,
        ThreadPoolExecutor(setup.config.workers) as pool,
    ):
        ask = partial(questions.attempt, Asker(manifest, gateway))
        scheduler.drive(questions.batches, lambda job, attempt: pool.submit(ask, job, attempt), progress.tick)
        scheduler.finish()  # Views that are being asked are paid for, so they finish.
    return (
        scheduler.stop.detail if scheduler.stop and any(map(scheduler.pending, questions.batches)) else None
    )


@contextmanager
def _serving(
    provider: Provider, manifest: EquivalenceManifest, asked: Iterable[Question]
) -> Iterator[Provider]:
    if not isinstance(provider, SimulatedProvider):
        yield provider
        return
    design = manifest.design
    scripts = {
        each.key(design.seed): Script(
            each.case.id,
            each.trial.arm,
            design.arms[each.trial.arm].grader,
            each.case.messages,
            each.case.recorded.model_dump(),
        )
        for each in asked
    }
    policy = DecisionPolicy(provider, scripts, design.seed)
    with Simulator(policy, manifest.prices, provider) as simulator:
        yield provider.model_copy(update={"base_url": simulator.url})
