"""What a trial's failed calls, failed attempts and waits added to its bill."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain

from tarebench.core.caching import LONG_CACHE_S, SHORT_CACHE_S, beyond_a_read
from tarebench.core.prices import Model
from tarebench.core.records import Call

Priced = Callable[[str], Model | None]


@dataclass(slots=True)
class _Cache:
    """What a thread had cached with one model at its last answer."""

    tokens: int = 0
    lifetime_s: int = SHORT_CACHE_S
    waited_s: float = 0.0
    """How long the attempt had waited by then."""


@dataclass(slots=True)
class _Attempt:
    caches: dict[tuple[str, str], _Cache] = field(default_factory=dict)
    failing_since: dict[str, datetime] = field(default_factory=dict)
    waited_s: float = 0.0
    """Over all threads, for older rows: a parent's cache also ages while its subagent waits."""
    answered: bool = False


@dataclass(slots=True)
class FaultCosts:
    """One trial's dollars beyond the answered calls of its graded attempt. Add calls in the log's order."""

    attempts: dict[int, _Attempt] = field(default_factory=dict)
    """Those that were graded, or that the provider or a tool ended. The others are nobody's."""
    graded: int | None = None
    low: float = 0.0
    high: float = 0.0
    """Above `low` only where an answered call's cost is unknown."""
    known: float = 0.0
    """The part that the provider reported."""
    rewrites: int = 0
    rewrite_usd: float = 0.0
    """What rewriting the cache after a wait cost, beyond reading it."""
    graded_rewrite_usd: float = 0.0
    excess_usd: float = 0.0
    """How far the worst cases that are charged exceed the trial's dearest answered call."""
    restart_excess_usd: float = 0.0
    """The part of that in attempts before the graded one."""
    _dearest: float = 0.0
    _unanswered: dict[tuple[object, ...], list[tuple[float, float, int]]] = field(default_factory=dict)
    """By request, the known cost, the worst cost and the attempt of each failed try whose usage was lost."""

    def include(self, attempt: int, *, graded: bool) -> None:
        self.attempts.setdefault(attempt, _Attempt())
        if graded:
            self.graded = attempt

    def add(self, call: Call, priced: Priced) -> None:
        if (attempt := self.attempts.get(call.attempt)) is None:
            return
        # An attempt opens with the same request as the attempt before it.
        request, opening = (call.attempt, call.thread, call.request), (call.thread, call.request)
        if not call.answered or call.attempt != self.graded:
            self.known += call.known_usd
        if not call.answered:
            attempt.failing_since.setdefault(call.thread, call.started_at)
            if call.cost_usd is None:
                worst = max(call.known_usd, call.upper_usd)
                key = request if attempt.answered else opening
                self._unanswered.setdefault(key, []).append((call.known_usd, worst, call.attempt))
            else:
                self._charge(call.known_usd, call.known_usd)
            return
        attempt.answered = True
        rewrite = _rewrite_usd(attempt, call, priced)
        self.rewrites += rewrite > 0
        self.rewrite_usd += rewrite
        most = call.upper_usd if call.cost_usd is None else call.known_usd
        self._dearest = max(self._dearest, most)
        if call.attempt == self.graded:
            self.graded_rewrite_usd += rewrite
        else:
            self._charge(call.known_usd, most)
        for known, _, _ in (*self._unanswered.pop(request, ()), *self._unanswered.pop(opening, ())):
            self._charge(max(known, call.known_usd), max(known, most))
            self.rewrite_usd += max(known, call.known_usd) - max(known, call.known_usd - rewrite)

    def close(self) -> None:
        """Charge the worst case for the tries of each request that was never answered."""
        for known, worst, attempt in chain.from_iterable(self._unanswered.values()):
            self._charge(worst, worst)
            excess = max(0.0, worst - max(known, self._dearest))
            self.excess_usd += excess
            if self._dearest and self.graded not in (None, attempt):
                self.restart_excess_usd += excess
        self._unanswered.clear()

    def _charge(self, low: float, high: float) -> None:
        self.low += low
        self.high += high


def _rewrite_usd(attempt: _Attempt, call: Call, priced: Priced) -> float:
    """What an answered call paid, beyond a read, for cached tokens that expired while we waited."""
    # Older rows record no wait, but the failed tries before a call show one.
    since = attempt.failing_since.pop(call.thread, call.started_at)
    own = max(call.waited_s, (call.started_at - since).total_seconds())
    attempt.waited_s += own
    if not call.charges:
        return 0.0
    cache = attempt.caches.setdefault((call.thread, call.sent_model), _Cache())
    waited = attempt.waited_s - cache.waited_s if call.request is None else own
    usd = 0.0
    if waited > 0 and (call.prefix_kept is not False or waited > cache.lifetime_s):
        usd = beyond_a_read(call.charges[0], cache.tokens, call, priced)
    usage = call.charges[-1].usage
    cache.tokens, cache.waited_s = usage.prompt - usage.input, attempt.waited_s
    if usage.cache_write_5m or usage.cache_write_1h:
        cache.lifetime_s = SHORT_CACHE_S if usage.cache_write_5m else LONG_CACHE_S
    return usd
