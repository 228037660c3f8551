"""The calls at which the prompt cache was lost, and what came before each."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tarebench.core.caching import LONG_CACHE_S, SHORT_CACHE_S, beyond_a_read
from tarebench.core.prices import Catalog
from tarebench.core.records import Call
from tarebench.viewer.comparison import Compared, Place
from tarebench.viewer.models import CacheBreak, Cause

MIN_LOST_TOKENS = 200
_PROMPT_ORDER = {
    "tool_definitions": 0,
    "system_prompt": 1,
    "tool_output": 2,
    "conversation": 2,
    "settings": 3,
    # Thinking is dropped because of another edit, which is then the cause.
    "thinking": 4,
}


@dataclass
class _Cache:
    """A conversation's last answered call, and what has changed since."""

    last: Call | None = None
    lifetime_s: int = SHORT_CACHE_S
    edited: list[Place] = field(default_factory=list)
    by_tool: set[Place] = field(default_factory=set)


class CacheBreaks:
    """One attempt's calls, given in order. Whether the cache broke is read from the billed tokens alone."""

    def __init__(self, prices: Catalog, label: Callable[[Place], str]) -> None:
        self._prices, self._label = prices, label
        self._caches: dict[object, _Cache] = {}

    def add(self, call: Call, compared: Compared | None) -> CacheBreak | None:
        key = compared.conversation if compared else (call.thread, call.requested_model)
        cache = self._caches.setdefault(key, _Cache())
        if compared:
            cache.edited += compared.edited
            cache.by_tool |= {each.place for each in compared.differences}
        if not (call.answered and call.charges):
            return None
        found = self._break(cache, cache.last, call, traced=bool(compared)) if cache.last else None
        usage = call.charges[-1].usage
        if usage.cache_write_5m or usage.cache_write_1h:
            cache.lifetime_s = SHORT_CACHE_S if usage.cache_write_5m else LONG_CACHE_S
        self._caches[key] = _Cache(call, cache.lifetime_s)
        return found

    def _break(self, cache: _Cache, last: Call, call: Call, *, traced: bool) -> CacheBreak | None:
        before, now = last.charges[-1].usage, call.charges[0].usage
        cached = min(before.prompt - before.input, now.prompt)
        # Without a trace, a much shorter prompt may be a side call's.
        if cached - now.cache_read < MIN_LOST_TOKENS or (not traced and now.prompt < before.prompt / 2):
            return None
        cause, explanation = self._cause(cache, last, call, traced=traced)
        prices = self._prices
        return CacheBreak(
            cause=cause,
            explanation=explanation,
            lost_tokens=cached - now.cache_read,
            extra_dollars=beyond_a_read(
                call.charges[0], cached, call, lambda name: prices.models.get(prices.find(name) or "")
            ),
        )

    def _cause(self, cache: _Cache, last: Call, call: Call, *, traced: bool) -> tuple[Cause, str]:
        old, new = last.charges[-1].model, call.charges[0].model
        if old != new:
            return "model", f"The model changed from {old} to {new}, and each model has its own cache."
        # A shared call has the control's time, so the wait for the control's end is not the arm's.
        forks = last.shared and not call.shared
        gap = max(call.waited_s, 0 if forks else (call.started_at - last.started_at).total_seconds())
        if gap > cache.lifetime_s:
            return (
                "wait",
                f"{gap:,.0f} s passed since the previous call, and the cache lasts {cache.lifetime_s:,} s.",
            )
        if places := sorted(dict.fromkeys(cache.edited), key=lambda place: _PROMPT_ORDER[place.part]):
            first = places[0]
            more = f" It is one of {len(places):,} changes." if len(places) > 1 else ""
            if first in cache.by_tool:
                return first.part, f"The tool changed {self._label(first)}.{more}"
            return first.part, f"Since the previous call, {self._label(first)} changed.{more}"
        if call.waited_s:
            return "wait", f"The call was held up for {call.waited_s:,.0f} s."
        if traced:
            return "unknown", (
                "No earlier text was edited. A message may have been inserted or a cache marker dropped, "
                "or the provider lost the entry."
            )
        return "unknown", "Without a trace, what changed before it is not known."
