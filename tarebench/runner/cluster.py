"""`engine=dask`, on the driver's side: trials run on a cluster, and ask here before they log or spend."""

import pickle
import secrets
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.records import Call, Outcome
from tarebench.runner import station
from tarebench.runner.engine import Engine, Submit, Workplace
from tarebench.runner.worker import Job

if TYPE_CHECKING:
    from distributed import Client


class DaskEngine(Engine):
    address: str | None = None
    """The scheduler's. Without one, `processes` workers are started on this machine."""
    processes: int = Field(default=2, ge=1)
    timeout_s: float = Field(default=30, gt=0)
    """How long the scheduler, a first worker or the driver may take to answer."""

    def check(self) -> None:
        require("distributed", extra="dask")

    @contextmanager
    def start(self, place: Workplace) -> Iterator[Submit]:
        with closing(place.sandboxes), closing(place.grader), self._connect(place.workers) as client:
            config = place.config
            path = config.suite.get("path")
            suite = config.suite | ({"path": str(Path(path).expanduser().resolve())} if path else {})
            orders = station.Orders(
                f"tarebench-{secrets.token_hex(8)}",
                place.run.manifest,
                suite,
                config.provider,
                {name: getattr(place.sandboxes, name) for name in type(place.sandboxes).model_fields},
                self.timeout_s,
            )
            with closing(_Desk(client, place, orders)) as desk:
                for address, problem in client.run(station.open_here, orders).items():
                    if problem:
                        raise InputError(f"The Dask worker at {address} is not ready: {problem}")
                yield desk.submit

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
                )
            )
            try:
                client = stack.enter_context(Client(target, timeout=self.timeout_s, set_as_default=False))
                client.wait_for_workers(1, timeout=self.timeout_s)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask cluster with a worker answers at {self.address}: {error}"
                ) from None
            yield client


class _Desk:
    """Answers the workers, through a queue on the scheduler, so that they need no route to this machine."""

    def __init__(self, client: "Client", place: Workplace, orders: station.Orders) -> None:
        from distributed import Queue

        self._client, self._place, self._orders = client, place, orders
        self._requests = Queue(orders.channel, client)
        self._lock = threading.Lock()
        self._unclaimed: set[tuple[str, int]] = set()
        self._running: dict[tuple[str, int], tuple[Any, Future[Outcome]]] = {}
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def submit(self, job: Job) -> Future[Outcome]:
        key, result, began = (job.trial.id, job.attempt), Future[Outcome](), datetime.now(UTC)

        def finish(remote: Any) -> None:
            try:
                outcome = remote.result()
            except BaseException as error:
                fault = {"ending": Ending.ENGINE_FAULT, "detail": f"the Dask worker was lost: {error!r:.500}"}
                outcome = Outcome(trial=job.trial, attempt=job.attempt, started_at=began, seconds=0, **fault)
            with self._lock:
                del self._running[key]
                self._place.ledger.abandon(job.trial, job.attempt)
            result.set_result(outcome)

        with self._lock:
            self._unclaimed.add(key)
            # Each engine builds the default image for itself, so only a named image has one id everywhere.
            image = job.image if job.task.image else None
            remote = self._client.submit(
                station.attempt, self._orders, job.trial, job.attempt, image, pure=False, retries=0
            )
            self._running[key] = remote, result
        remote.add_done_callback(finish)
        return result

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(station.close_here, self._orders.channel, on_error="ignore")
        with self._lock:
            left = list(self._running.values())
        for remote, result in left:
            if not wait([result], timeout=1).done:
                remote.cancel()
        wait([result for _, result in left])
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
                    return self._place.ledger.begin(call) if wanted else "refuse"
                case "end", [Call() as call]:
                    self._place.ledger.end(call)
                case (("write" | "patch" | "ungraded" | "keep_ungraded"), _):
                    return getattr(self._place.run, name)(*arguments)
            return None
