"""The log of calls, and the budget that no call may exceed."""

import threading
from collections.abc import Callable
from typing import Literal

from tarebench.core.experiment import Trial
from tarebench.core.records import Call
from tarebench.gateway.rate_limiter import RateLimiter


class Ledger:
    """The account of a run's spend.

    A call is sent only if the budget covers its worst case, on top of every call still in flight.
    A call whose usage was lost goes on counting at its worst case.
    """

    def __init__(self, append: Callable[[Call], None], budget: float | None) -> None:
        self.budget = budget
        self.known = 0.0
        self.upper = 0.0
        self.largest = 0.0
        """The largest worst case of any call so far."""
        self._markup = 1.0
        """The most by which the upstream's own stated cost has exceeded the list price, as a factor."""
        self._limiter = RateLimiter()
        self._append = append
        self._in_flight: dict[str, Call] = {}
        self._lock = threading.Lock()

    def covers(self, dollars: float) -> bool:
        return self.budget is None or self.upper + self._markup * dollars <= self.budget

    def begin(self, call: Call) -> Literal["send", "wait", "queue", "refuse"]:
        """Log `call` if it may be sent.

        `wait` means that it may fit once others have ended, and `queue` that a rate limit holds it.
        """
        with self._lock:
            self.largest = max(self.largest, call.upper_usd)
            if not self.covers(call.upper_usd):
                return "refuse"
            if not self._limiter.admits(call):
                return "queue"
            if not self.covers(call.upper_usd + sum(other.upper_usd for other in self._in_flight.values())):
                return "wait"
            self._append(call)
            self._in_flight[call.id] = call
            return "send"

    def end(self, call: Call) -> None:
        with self._lock:
            if self._in_flight.pop(call.id, None):
                self.count(call)
            self._limiter.ended(call)
            self._append(call)

    def share(self, calls: list[Call]) -> None:
        """Log the calls that a coupled arm took from its control. The budget has counted them already."""
        with self._lock:
            for call in calls:
                self._append(call)

    def refused(self, call: Call, seconds: float | None) -> bool:
        """The provider's rate limit refused `call`. See `RateLimiter.refused`."""
        with self._lock:
            return self._limiter.refused(call, seconds)

    def notice(self) -> str | None:
        """What holds the run up, if anything."""
        return self._limiter.notice()

    def abandon(self, trial: Trial, attempt: int) -> None:
        """Count at their worst case the calls of an attempt whose worker is gone."""
        with self._lock:
            for call in list(self._in_flight.values()):
                if (call.trial, call.attempt) == (trial, attempt):
                    self.count(self._in_flight.pop(call.id))

    def count(self, call: Call) -> None:
        if call.copied:
            return
        self.known += call.spend_usd
        self.upper += max(call.spend_upper_usd, call.stated_usd or 0)
        if call.stated_usd and call.cost_usd:
            self._markup = max(self._markup, call.stated_usd / call.cost_usd)
