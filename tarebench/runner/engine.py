"""The engines on which trials run. The scheduler keeps the log, the budget and all retries."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass

from tarebench.core.config import Config
from tarebench.core.kinds import Kind, Kinds
from tarebench.core.records import Outcome
from tarebench.gateway import Gateway, Ledger
from tarebench.grading import Grader
from tarebench.providers.base import Provider
from tarebench.runner.worker import Job, Worker
from tarebench.sandbox import Sandboxes
from tarebench.store import Run

Submit = Callable[[Job], Future[Outcome]]


@dataclass(frozen=True)
class RunContext:
    """What an engine needs to run trials."""

    run: Run
    ledger: Ledger
    provider: Provider
    sandboxes: Sandboxes
    grader: Grader
    config: Config

    @property
    def workers(self) -> int:
        return self.config.workers


class Engine(Kind):
    @abstractmethod
    def start(self, context: RunContext) -> AbstractContextManager[Submit]:
        """Leaving the context interrupts what is still running, and waits until every future is done."""


class LocalEngine(Engine):
    """A thread for each trial, around one gateway."""

    @contextmanager
    def start(self, context: RunContext) -> Iterator[Submit]:
        gateway = Gateway(context.provider, context.run.manifest.prices, context.ledger)
        worker = Worker(context.run, gateway, context.sandboxes, context.grader, context.config.traces)
        with (
            closing(context.sandboxes),
            closing(context.grader),
            ThreadPoolExecutor(context.workers) as pool,
            gateway,
        ):
            try:
                yield lambda job: pool.submit(worker.attempt, job)
            finally:
                worker.interrupt()


ENGINES: Kinds[Engine] = Kinds(
    "engines",
    local="tarebench.runner.engine:LocalEngine",
    dask="tarebench.runner.dask.coordinator:DaskEngine",
)
