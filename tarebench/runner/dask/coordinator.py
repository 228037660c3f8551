"""The coordinator of `engine=dask`: trials run on a cluster, and call it before they log or spend."""

import os
import pickle
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.models import Json
from tarebench.core.records import Call, Outcome
from tarebench.runner.dask import worker
from tarebench.runner.engine import Engine, RunContext, Submit
from tarebench.runner.worker import Job

if TYPE_CHECKING:
    from distributed import Client

_NO_SCHEDULER = "the Dask scheduler was lost"


class DaskEngine(Engine):
    address: str | None = None
    """The scheduler's. Without one, `processes` workers are started on this machine."""
    processes: int = Field(default=2, ge=1)
    timeout_s: float = Field(default=30, gt=0)
    """How long the scheduler or the driver may be silent, or the cluster be without a worker."""

    def check(self) -> None:
        require("distributed", extra="dask")

    @contextmanager
    def start(self, context: RunContext) -> Iterator[Submit]:
        with closing(context.sandboxes), closing(context.grader), self._connect(context.workers) as client:
            config = context.config
            path = config.suite.get("path")
            suite = config.suite | ({"path": str(Path(path).expanduser().resolve())} if path else {})
            worker_config = worker.WorkerConfig(
                f"tarebench-{secrets.token_hex(8)}",
                context.run.manifest,
                suite,
                config.provider,
                {name: getattr(context.sandboxes, name) for name in type(context.sandboxes).model_fields},
                self.timeout_s,
                config.traces,
            )
            with closing(_Coordinator(client, context, worker_config)) as coordinator:
                if problem := next(filter(None, client.run(worker.open_here, worker_config).values()), None):
                    raise InputError(problem)
                yield coordinator.submit

    @contextmanager
    def _connect(self, trials: int) -> Iterator["Client"]:
        from distributed import Client, LocalCluster

        with ExitStack() as stack:
            target: Any = self.address or stack.enter_context(
                LocalCluster(
                    n_workers=self.processes,
                    threads_per_worker=-(-trials // self.processes),
                    host="127.0.0.1",
                    dashboard_address=None,
                    # After a pause of this process, its scheduler would take every worker for dead.
                    scheduler_kwargs={"worker_ttl": "365 days"},
                )
            )
            try:
                client = stack.enter_context(Client(target, timeout=self.timeout_s, set_as_default=False))
                client.wait_for_workers(1, timeout=self.timeout_s)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask cluster with a worker answers at {self.address}: {error}"
                ) from None
            if not self.address:
                # A terminal's Ctrl-C is for the driver, which lets the calls in flight end.
                client.run(os.setsid)
            yield client


class _Coordinator:
    """Answers the workers, through a queue on the scheduler, so that they need no route to this machine."""

    def __init__(self, client: "Client", context: RunContext, worker_config: worker.WorkerConfig) -> None:
        from distributed import Queue

        self._client, self._context, self._worker_config = client, context, worker_config
        self._requests = Queue(worker_config.channel, client)
        self._lock = threading.Lock()
        self._unclaimed: set[tuple[str, int]] = set()
        self._running: dict[tuple[str, int], tuple[Outcome, Future[Outcome]]] = {}
        """Each trial with the outcome that it has if none comes back."""
        self._remote: dict[tuple[str, int], Any] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, job: Job) -> Future[Outcome]:
        key, result = (job.trial.id, job.attempt), Future[Outcome]()
        fields = {"trial": job.trial, "attempt": job.attempt, "started_at": datetime.now(UTC), "seconds": 0}
        # Each engine builds the default image for itself, so only a named image has one id everywhere.
        image = job.image if job.task.image else None
        with self._lock:
            self._unclaimed.add(key)
            self._running[key] = Outcome(ending=Ending.INTERRUPTED, **fields), result
        try:
            self._remote[key] = remote = self._client.submit(
                worker.attempt,
                self._worker_config,
                job.trial,
                job.attempt,
                image,
                job.control,
                pure=False,
                retries=0,
            )
            remote.add_done_callback(partial(self._collect, key))
        except Exception:  # Dask's error for a client that has closed has no class of its own.
            self._end(key, {"detail": _NO_SCHEDULER})
        return result

    def _collect(self, key: tuple[str, int], remote: Any) -> None:
        try:
            fields = dict(remote.result())
            if fields["ending"] == Ending.INTERRUPTED and not fields["detail"] and not self._closed.is_set():
                fields["detail"] = "a Dask worker did not hear from the driver within engine.timeout_s"
        except InputError as error:
            fields = {"detail": str(error)}
        except CancelledError:
            fields = {"detail": _NO_SCHEDULER}
        except BaseException as error:
            fields = {"ending": Ending.ENGINE_FAULT, "detail": f"the Dask worker was lost: {error!r:.500}"}
        self._end(key, fields)

    def _end(self, key: tuple[str, int], fields: Json) -> None:
        """The first outcome of an attempt is the one that counts."""
        with self._lock:
            self._remote.pop(key, None)
            if running := self._running.pop(key, None):
                outcome, result = running
                self._context.ledger.abandon(outcome.trial, outcome.attempt)
                result.set_result(outcome.model_copy(update=fields))

    def _watch(self) -> None:
        """Dask would wait for ever for a worker to come back."""
        seen, timeout_s = monotonic(), self._worker_config.timeout_s
        while not self._closed.wait(min(1, timeout_s / 3)):
            with suppress(Exception):
                if self._client.nthreads(callback_timeout=timeout_s):
                    seen = monotonic()
            if monotonic() - seen > timeout_s:
                for key in list(self._running):
                    self._end(key, {"detail": f"no Dask worker has answered for {timeout_s:g} s"})

    def close(self) -> None:
        self._closed.set()
        with suppress(Exception):
            self._client.run(worker.close_here, self._worker_config.channel, on_error="ignore")
        wait([result for _, result in list(self._running.values())], timeout=2)
        for key in list(self._running):
            self._end(key, {})
        with suppress(Exception):
            self._requests.put(b"")
            self._thread.join()

    def _serve(self) -> None:
        from distributed import Queue

        replies: dict[str, Any] = {}
        # A scheduler that has gone shows in the trials' futures.
        with suppress(Exception):
            while request := self._requests.get():
                reply_to, name, arguments = pickle.loads(request)
                try:
                    answer = self._answer(name, arguments)
                except Exception as error:
                    answer = error
                if reply_to not in replies:
                    replies[reply_to] = Queue(reply_to, self._client)
                replies[reply_to].put(pickle.dumps(answer))

    def _answer(self, name: str, arguments: tuple[Any, ...]) -> object:
        with self._lock:
            match name, arguments:
                case "claim", [key]:
                    # A scheduler runs a lost worker's task again unasked, and here that would cost money.
                    first = key in self._unclaimed
                    self._unclaimed.discard(key)
                    return first
                case "begin", [Call() as call]:
                    wanted = (call.trial.id, call.attempt) in self._running
                    return self._context.ledger.begin(call) if wanted else "refuse"
                case "end", [Call() as call]:
                    self._context.ledger.end(call)
                case "share", [calls]:
                    self._context.ledger.share(calls)
                case "refused", [Call() as call, seconds]:
                    return self._context.ledger.refused(call, seconds)
                case (("read" | "write" | "append_trace" | "patch" | "ungraded" | "keep_ungraded"), _):
                    return getattr(self._context.run, name)(*arguments)
            return None
