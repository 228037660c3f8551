"""A clock for time limits, which stands still while this process does.

After Ctrl-Z or a laptop's sleep, a limit on the system's clock would have run out with no work done.
A thread looks at the time five times a second, and a long gap between two looks is a pause.
"""

import os
import threading
import time

_LOOK_EVERY_S = 0.2
_SHORTEST_PAUSE_S = 1.0


class _Clock:
    def __init__(self) -> None:
        self.paused = 0.0
        self._left_out = 0.0
        self.reset()

    def reset(self) -> None:
        """A forked child has neither the thread nor a lock that it can trust."""
        self._lock = threading.Lock()
        self._seen: tuple[float, float] | None = None

    def read(self) -> float:
        with self._lock:
            now, wall = time.monotonic(), time.time()
            if self._seen is None:
                threading.Thread(target=self._watch, name="clock", daemon=True).start()
            # The system's monotonic clock counts a stopped process's time, but may not count a sleep.
            elif (gap := max(now - self._seen[0], wall - self._seen[1])) > _SHORTEST_PAUSE_S:
                self._left_out += now - self._seen[0]
                self.paused += gap
            self._seen = now, wall
            return now - self._left_out

    def _watch(self) -> None:
        never = threading.Event()
        while not never.wait(_LOOK_EVERY_S):
            self.read()


_clock = _Clock()
os.register_at_fork(after_in_child=_clock.reset)


def monotonic() -> float:
    """Like `time.monotonic`, without the time for which this process was paused. Do not mix the two."""
    return _clock.read()


def paused() -> float:
    """The seconds for which this process has been paused since it first read this clock."""
    _clock.read()
    return _clock.paused
