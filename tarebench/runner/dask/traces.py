"""The sender of a Dask worker's traces, which batches them so that no call waits for the driver."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from tarebench.core.experiment import Trial


class TraceSender:
    """A buffer that one background thread empties. Lines that come during a send make up the next batch."""

    def __init__(self, send: Callable[[Trial, int, bytes], object]) -> None:
        self._send = send
        self._lock = threading.Lock()
        self._waiting: dict[tuple[Trial, int], list[bytes]] = {}
        self._errors: dict[tuple[Trial, int], Exception] = {}
        self._thread = ThreadPoolExecutor(1)

    def append(self, trial: Trial, attempt: int, lines: bytes) -> None:
        if error := self._errors.get((trial, attempt)):
            raise error
        with self._lock:
            self._waiting.setdefault((trial, attempt), []).append(lines)
        self._thread.submit(self._send_waiting)

    def flush(self) -> None:
        """Wait until all that was appended has been sent, or has failed."""
        self._thread.submit(self._send_waiting).result()

    def _send_waiting(self) -> None:
        with self._lock:
            batch, self._waiting = self._waiting, {}
        # A trace ends at its first loss, since later lines refer to earlier ones.
        for key in batch.keys() - self._errors.keys():
            try:
                self._send(*key, b"".join(batch[key]))
            except Exception as error:
                self._errors[key] = error
