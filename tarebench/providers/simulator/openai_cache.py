"""OpenAI's documented prompt cache, which needs no markers.

Before GPT-5.6, any prefix seen before is read in steps of 128 tokens, and writing is free. Since then, a
prompt is written and read at breakpoints, and writing is billed. Three assumptions go beyond the documents:
nothing is evicted early, each `prompt_cache_key` has a cache of its own, and tools come before instructions.
"""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

from tarebench.core.models import Json
from tarebench.core.prices import Usage
from tarebench.wire import Wire, encode
from tarebench.wire.openai_shared.content import member, objects, without
from tarebench.wire.openai_shared.wire import CACHE_SECONDS

STEP = 128
SEARCHED = 80
_WRITTEN = 4
_MARKER = "prompt_cache_breakpoint"
_SETTINGS = ("model", "prompt_cache_key", "text", "response_format")

Prefix = tuple[int, bytes]
"""The tokens from the start of a prompt to some place, and their hash."""


@dataclass(frozen=True)
class Prompt:
    """A request as the cache sees it."""

    tokens: int
    searched: list[Prefix]
    written: list[Prefix]
    lifetime: str


@dataclass(frozen=True)
class _Block:
    text: bytes
    explicit: bool = False
    implicit: bool = False
    """It ends a user's message or a tool's result."""


def _blocks(wire: Wire, request: Json) -> Iterator[_Block]:
    if lead := {name: request[name] for name in ("tools", "instructions") if request.get(name)}:
        yield _Block(encode(lead))
    for turn in wire.turns(request):
        field = "output" if "output" in turn else "content"
        given = turn.get(field)
        parts = [{"text": given}] if isinstance(given, str) else objects(given)
        yield _Block(encode(without(turn, field, "id", "type", "status")))
        theirs = field == "output" or turn.get("role") in ("user", "tool")
        for part in parts:
            text = encode(without(part, "type", "cache_control", _MARKER))
            yield _Block(text, bool(part.get(_MARKER)), theirs and part is parts[-1])


def prompt_of(wire: Wire, request: Json, scale: float = 1, *, breakpoints: bool = False) -> Prompt:
    """Four bytes are a token."""
    prefix = hashlib.sha256(
        encode({name: request.get(name) for name in _SETTINGS} | {"": wire.effort(request)})
    )
    blocks = list(_blocks(wire, request))

    def tokens(size: int) -> int:
        return math.ceil(size / 4 * scale)

    if not breakpoints:
        whole, steps = b"".join(block.text for block in blocks), []
        for end in range(4 * STEP, len(whole) + 1, 4 * STEP):
            prefix.update(whole[end - 4 * STEP : end])
            steps.append((tokens(end), prefix.digest()))
        return Prompt(tokens(len(whole)), steps, steps, request.get("prompt_cache_retention") or "24h")
    options, size = member(request, "prompt_cache_options"), 0
    explicit: list[Prefix] = []
    implicit: list[Prefix] = []
    for block in blocks:
        prefix.update(block.text)
        size += len(block.text)
        if block.explicit:
            explicit.append((tokens(size), prefix.digest()))
        if block.implicit and options.get("mode") != "explicit":
            implicit.append((tokens(size), prefix.digest()))
    searched, written = sorted({*explicit, *implicit})[-SEARCHED:], [*explicit, *implicit[-1:]][-_WRITTEN:]
    return Prompt(tokens(size), searched, written, options.get("ttl") or "30m")


class OpenAICache:
    def __init__(self) -> None:
        self._expiry: dict[bytes, float] = {}
        self._prune_at = 100_000

    def read(self, prompt: Prompt, minimum: int, now: float) -> Usage:
        """Bill a request's input, and renew the entry that it hits."""
        seconds = CACHE_SECONDS[prompt.lifetime]
        hit, key = max((p for p in prompt.searched if self._expiry.get(p[1], now) > now), default=(0, b""))
        if hit:
            self._expiry[key] = max(self._expiry[key], now + seconds)
        billed = prompt.written if prompt.lifetime in ("30m", "12h") else []
        last = max([hit, *(tokens for tokens, _ in billed if tokens >= minimum)])
        written = {"cache_write_1h" if prompt.lifetime == "12h" else "cache_write_5m": last - hit}
        return Usage(input=prompt.tokens - last, cache_read=hit, **written)

    def write(self, prompt: Prompt, minimum: int, started: float) -> None:
        for tokens, key in prompt.written:
            if tokens >= minimum:
                self._expiry[key] = max(self._expiry.get(key, 0), started + CACHE_SECONDS[prompt.lifetime])
        if len(self._expiry) > self._prune_at:
            self._expiry = {key: end for key, end in self._expiry.items() if end > started}
            self._prune_at = 2 * len(self._expiry) + 100_000
