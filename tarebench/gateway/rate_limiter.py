"""One queue for a whole run's requests, while the provider limits their rate."""

import math
from dataclasses import dataclass

from tarebench.core.clock import monotonic
from tarebench.core.records import Call

# A refused request holds up later ones for this long after it last asked. That covers the time that a
# second refusal takes to come, and frees the queue of a request whose client or worker has gone.
_HOLDS_QUEUE_S = 2
_EXPIRES_S = 600
_NOTICE_S = 10


@dataclass
class _Waiting:
    asked_at: float
    refusals: int = 0


class RateLimiter:
    """The queue in which requests wait out a rate limit.

    No request is sent before a `retry-after` has passed, or while an earlier one stands refused.
    Left to race, small requests would take every token as it came, and the arm with larger prompts
    would starve. The ledger's lock guards this.
    """

    def __init__(self) -> None:
        self._queue: dict[tuple[str, int, int | None], _Waiting] = {}
        """In the order of arrival."""
        self._until = -math.inf
        self._given_up = False
        self._failing = False

    def admits(self, call: Call) -> bool:
        now = monotonic()
        if not self._queue and now >= self._until:
            return True
        own = self._queue.setdefault(_key(call), _Waiting(now))
        own.asked_at = now
        for other in self._queue.values():
            if other is own:
                break
            if other.refusals and now - other.asked_at < _HOLDS_QUEUE_S:
                return False
        return now >= self._until

    def refused(self, call: Call, seconds: float | None) -> bool:
        """Hold every request for `seconds`, or give this one up if that is None. Whether to ask again."""
        now = monotonic()
        self._queue = {key: p for key, p in self._queue.items() if now - p.asked_at < _EXPIRES_S}
        own = self._queue.setdefault(_key(call), _Waiting(now))
        own.asked_at, own.refusals = now, own.refusals + 1
        # Once one request has waited in vain, the others do not each wait as long, one after another.
        if seconds is None or (self._given_up and own.refusals > 1):
            self._given_up = True
            del self._queue[_key(call)]
            return False
        self._until = max(self._until, now + seconds)
        return True

    def ended(self, call: Call) -> None:
        if call.status != 429:
            self._queue.pop(_key(call), None)
        if call.answered:
            self._given_up = self._failing = False
        elif call.error != "interrupted" and not 300 <= (call.status or 0) < 500:
            self._failing = True

    def notice(self) -> str | None:
        """What holds the run up, for the progress line."""
        if self._failing:
            return "the provider is failing, so calls wait and are tried again"
        return "slowed by the provider's rate limit" if monotonic() < self._until + _NOTICE_S else None


def _key(call: Call) -> tuple[str, int, int | None]:
    return call.trial.id, call.attempt, call.request
