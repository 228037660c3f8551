"""Anthropic's documented prompt cache.

One assumption goes beyond the documents: a hit renews only the entry that was hit, and not shorter
entries on the same prefix.
"""

import hashlib
import math
from dataclasses import dataclass

from tarebench.core.models import Json
from tarebench.core.prices import Usage
from tarebench.wire import encode
from tarebench.wire.anthropic.messages import THINKING, effort_of, layout, unmarked

LOOKBACK = 20
_SECONDS = {"5m": 300, "1h": 3600}


class Invalid(Exception):
    """A request that the provider answers with 400."""


class TooLong(Invalid):
    """A prompt that does not fit the context window."""


@dataclass
class Position:
    key: bytes
    tokens: int
    """From the start of the request through this position."""
    ttl: str | None = None
    """Set on a breakpoint."""


def count_tokens(block: Json) -> float:
    """An estimate: four bytes a token."""
    return len(encode({key: value for key, value in unmarked(block).items() if key != "signature"})) / 4


def positions(request: Json, scale: float = 1) -> list[Position]:
    prefix = hashlib.sha256(request["model"].encode())
    # A change to one of these loses the cache from that section on.
    settings = {
        "system": encode({"speed": request.get("speed")}),
        "message": encode(
            {key: request.get(key) for key in ("tool_choice", "thinking")} | {"": effort_of(request)}
        ),
    }
    found: list[Position] = []
    tokens, previous = 0.0, None
    last_eligible = None
    for place, block in layout(request):
        section, kind = place.partition(":")[0], block.get("type")
        prefix.update(settings["system"] if section != "tools" else b"")
        prefix.update(settings["message"] if section == "message" else b"")
        prefix.update(place.encode() + encode(unmarked(block)))
        tokens += count_tokens(block) * scale
        if kind == previous and kind in ("tool_use", "tool_result") and not found[-1].ttl:
            found.pop()  # Parallel calls, or their results, count as one position.
        previous = kind
        found.append(Position(prefix.digest(), math.ceil(tokens), _ttl(block.get("cache_control"))))
        if kind not in THINKING and block.get("text") != "":
            last_eligible = found[-1]
        elif found[-1].ttl:
            raise Invalid("cache_control cannot be set on a thinking block or on empty text")
    explicit = sum(position.ttl is not None for position in found)
    if (automatic := _ttl(request.get("cache_control"))) and last_eligible:
        if last_eligible.ttl not in (None, automatic):
            raise Invalid("the top-level cache_control has another ttl than the last block's")
        explicit += explicit >= 4
        last_eligible.ttl = automatic
    ttls = [position.ttl for position in found if position.ttl]
    if explicit > 4:
        raise Invalid("A maximum of 4 blocks with cache_control may be provided.")
    if ttls != sorted(ttls):
        raise Invalid("a cache_control with ttl 1h must not come after one with ttl 5m")
    return found


def _ttl(marker: object) -> str | None:
    if marker is None:
        return None
    if not isinstance(marker, dict) or marker.get("ttl", "5m") not in ("5m", "1h"):
        raise Invalid("cache_control: ttl must be 5m or 1h")
    return str(marker.get("ttl", "5m"))


class PromptCache:
    def __init__(self) -> None:
        self._entries: dict[bytes, tuple[float, str]] = {}
        self._prune_at = 10_000

    def read(self, request: list[Position], minimum: int, now: float) -> Usage:
        """Bill a request's input, and renew the entry that it hits."""
        marks = [
            index for index, position in enumerate(request) if position.ttl and position.tokens >= minimum
        ]
        searched = (
            position for index in marks for position in request[max(0, index - LOOKBACK + 1) : index + 1]
        )
        hits = [position for position in searched if self._entries.get(position.key, (now, ""))[0] > now]
        hit = 0
        if hits:
            best = max(hits, key=lambda position: position.tokens)
            hit, ttl = best.tokens, self._entries[best.key][1]
            self._entries[best.key] = (now + _SECONDS[ttl], ttl)
        long = max([hit, *(request[index].tokens for index in marks if request[index].ttl == "1h")])
        last = max([long, *(request[index].tokens for index in marks)])
        total = request[-1].tokens if request else 0
        return Usage(
            input=total - last, cache_read=hit, cache_write_1h=long - hit, cache_write_5m=last - long
        )

    def write(self, request: list[Position], minimum: int, started: float) -> None:
        """Call this once the response begins. An entry's life runs from the start of its request."""
        for position in request:
            if position.ttl and position.tokens >= minimum:
                entry = (started + _SECONDS[position.ttl], position.ttl)
                self._entries[position.key] = max(entry, self._entries.get(position.key, entry))
        if len(self._entries) > self._prune_at:
            self._entries = {key: entry for key, entry in self._entries.items() if entry[0] > started}
            self._prune_at = 2 * len(self._entries) + 10_000
