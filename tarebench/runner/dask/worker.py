"""A Dask worker: a gateway, sandboxes and a grader of its own, for one run."""

import asyncio
import pickle
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from tarebench.core.errors import Fault, InputError
from tarebench.core.experiment import Trial
from tarebench.core.kinds import Spec
from tarebench.core.records import Manifest, Outcome
from tarebench.gateway import Gateway, Ledger
from tarebench.grading import GRADERS
from tarebench.runner.dask.traces import TraceSender
from tarebench.runner.worker import Job, Worker
from tarebench.sandbox import SANDBOXES
from tarebench.setup.base import PROVIDERS
from tarebench.setup.benchmark import arm_parts
from tarebench.store import Run
from tarebench.tasks import SUITES

_WAIT_PARTS = 3


@dataclass(frozen=True)
class WorkerConfig:
    """All that a worker is sent. The key is not among it: each worker reads its own environment."""

    channel: str
    manifest: Manifest
    suite: Spec
    provider: Spec
    sandbox: Spec
    timeout_s: float
    traces: bool


class _CoordinatorClient:
    """A stand-in for the coordinator's Run and Ledger. A method call goes there, and waits for the answer."""

    def __init__(self, worker_config: WorkerConfig, client: Any) -> None:
        from distributed import Queue

        self.manifest = worker_config.manifest
        self._worker_config = worker_config
        self._queue = partial(Queue, client=client)
        self._requests = self._queue(worker_config.channel)
        self._thread = threading.local()
        self.traces = TraceSender(partial(self._call, "append_trace"))
        self.append_trace = self.traces.append

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._call, name)

    def _call(self, name: str, *arguments: object) -> Any:
        replies = vars(self._thread).pop("replies", None) or self._queue(
            f"{self._worker_config.channel}-{secrets.token_hex(8)}"
        )
        self._requests.put(pickle.dumps((replies.name, name, arguments)))
        answer = pickle.loads(self._await(replies))
        # Kept only after an answer, so that a late one is never taken for the next.
        self._thread.replies = replies
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _await(self, replies: Any) -> Any:
        """The wait is made in parts, so that a pause of the scheduler, however long, uses up only one."""
        part = self._worker_config.timeout_s / _WAIT_PARTS
        for _ in range(_WAIT_PARTS - 1):
            with suppress(TimeoutError):
                return replies.get(timeout=part)
        return replies.get(timeout=part)


class _DaskWorker:
    def __init__(self, worker_config: WorkerConfig, client: Any) -> None:
        manifest = worker_config.manifest
        self.coordinator = _CoordinatorClient(worker_config, client)
        tasks = SUITES.build(worker_config.suite).load()
        if {task.id: task.digest for task in tasks} != {
            task.id: task.digest for task in manifest.suite.tasks
        }:
            raise InputError(
                "its tasks differ from the driver's. Install the same release, and share suite.path."
            )
        self.tasks = {task.id: task for task in tasks}
        sandboxes, grader = SANDBOXES.build(worker_config.sandbox), GRADERS.build(manifest.suite.grader)
        parts = [sandboxes, grader, *arm_parts(manifest.experiment)]
        for part in parts:
            part.check()
        found = {name: version for part in parts for name, version in part.versions().items()}
        if name := min((name for name in found if found[name] != manifest.versions.get(name)), default=None):
            raise InputError(
                f"its {name.partition('@')[0]} differs from the driver's. Install the same release and "
                "extras, and start it in a folder with the same files."
            )
        with ExitStack() as stack:
            provider = stack.enter_context(
                PROVIDERS.build(worker_config.provider).serving(manifest.experiment, tasks, manifest.prices)
            )
            for arm in manifest.experiment.arms.values():
                provider.route(arm.model, manifest.prices)
            # Workers may share an engine, and each sweeps away the containers under its own label.
            stack.enter_context(closing(sandboxes)).start(f"{manifest.run_id}-{secrets.token_hex(4)}", tasks)
            stack.enter_context(closing(grader)).start(sandboxes)
            gateway = stack.enter_context(Gateway(provider, manifest.prices, cast(Ledger, self.coordinator)))
            self.worker = Worker(
                cast(Run, self.coordinator), gateway, sandboxes, grader, worker_config.traces
            )
            stack.callback(self.worker.interrupt)
            self.close = stack.pop_all().close
        threading.Thread(target=self._watch, args=(worker_config,), daemon=True).start()

    def _watch(self, worker_config: WorkerConfig) -> None:
        """Close this worker if the coordinator stops answering, as it does when it is killed."""
        with suppress(Exception):
            while _open_workers.get(worker_config.channel, self):
                time.sleep(worker_config.timeout_s / 3)
                self.coordinator.ping()
        _close(worker_config.channel)


_open_workers: dict[str, _DaskWorker | None] = {}
"""None once closed, so that a late trial does not open it again."""
_lock = threading.Lock()


def _open(worker_config: WorkerConfig, dask_worker: Any) -> _DaskWorker:
    with _lock:
        if worker_config.channel not in _open_workers:
            try:
                _open_workers[worker_config.channel] = _DaskWorker(worker_config, dask_worker.client)
            except (InputError, Fault) as error:
                raise InputError(f"The Dask worker at {dask_worker.address} is not ready: {error}") from None
        if opened := _open_workers[worker_config.channel]:
            return opened
    raise InputError("the run has ended")


def _close(channel: str) -> None:
    with _lock:
        opened, _open_workers[channel] = _open_workers.get(channel), None
    if opened:
        opened.close()


async def open_here(worker_config: WorkerConfig, dask_worker: Any) -> str | None:
    """What keeps this worker from taking part, if anything. Dask runs this on its event loop."""
    try:
        await asyncio.to_thread(_open, worker_config, dask_worker)
    except InputError as error:
        return str(error)
    return None


async def close_here(channel: str) -> None:
    await asyncio.to_thread(_close, channel)


def attempt(
    worker_config: WorkerConfig, trial: Trial, number: int, image: str | None, control: Outcome | None
) -> Outcome:
    from distributed import get_worker

    opened = _open(worker_config, get_worker())
    if not opened.coordinator.claim((trial.id, number)):
        raise RuntimeError("another worker had begun this trial")
    outcome = opened.worker.attempt(Job(trial, number, opened.tasks[trial.task], image, control))
    opened.coordinator.traces.flush()
    return outcome
