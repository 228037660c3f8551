"""One trajectory, sent again request by request to the simulator's prompt cache."""

import logging
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache

from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.models import Frozen, Json
from tarebench.core.prices import TOKEN_CLASSES, Catalog, Model, Usage
from tarebench.gateway.rewriter import Rewriter
from tarebench.importers.trajectories import Trajectory
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.providers.simulator.cache import LOOKBACK, Position, PromptCache, count_tokens, positions
from tarebench.wire.anthropic.messages import mark_newest, of_type, text_of
from tarebench.wire.anthropic.usage import read_usage

log = logging.getLogger(__name__)

PATHS = ("served", "newest")
_FINE = 1000
"""Positions are kept in thousandths of a token, so that no rounding adds up over messages."""
_QUOTES = ("old_string", "old_str", "old_text", "oldText")
_LINE_NUMBER = re.compile(r"^ {0,8}\d{1,8}[\t→:]", re.MULTILINE)


class ReplayFigures(Frozen):
    tokens: Usage = Usage()
    cost_usd: float = 0.0
    """Of the requests whose model has a price."""
    cache_breaks: int = 0
    """Requests that changed something which the one before had sent."""
    changed: int = 0
    """Requests whose messages differ from the recorded ones."""
    quotes: int = 0
    """Edits whose quoted text is still in some tool result of their request."""


@dataclass
class Replayed:
    """One trajectory's figures, unchanged and under each arm."""

    plain: ReplayFigures
    arms: dict[str, dict[str, ReplayFigures]]
    requests: int
    models: dict[str, int]
    unpriced: dict[str, int]


def build(name: str, specs: Sequence[Spec]) -> list[RequestIntervention]:
    built = [INTERVENTIONS.build(spec, f"The arm {name}") for spec in specs]
    for each in built:
        if not isinstance(each, RequestIntervention):
            raise InputError(f"The arm {name} cannot be replayed: {each.kind!r} does not rewrite requests.")
    return [each for each in built if isinstance(each, RequestIntervention)]


@dataclass
class Replayer:
    """The replayer of trajectories under each arm's interventions."""

    arms: Mapping[str, Sequence[Spec]]
    catalog: Catalog
    day: date
    model: str
    """For runs that name none."""
    reprice: bool = False
    """Use `model` for the others too."""
    _seen: set[int] = field(default_factory=set)
    _sent: int = 0
    _reported: float = field(default_factory=time.monotonic)

    def replay(self, run: Trajectory) -> Replayed:
        interventions = {name: Rewriter(build(name, specs)) for name, specs in self.arms.items()}
        plain, clients = (
            _ReplayClient(),
            {name: {path: _ReplayClient() for path in PATHS} for name in self.arms},
        )
        head, marker = _head(run)
        models: dict[str, int] = defaultdict(int)
        for step in run.steps:
            self._report()
            turn = self._turn(run, step)
            models[turn.name] += turn.billed
            request = {**head, "model": turn.name, "messages": mark_newest(run.messages[:step], marker)}
            recorded = request["messages"]
            quotes = [quote for quote in _quotes(run.messages[step]) if _shown(quote, recorded)]
            plain.send(request, turn, recorded, quotes)
            for name, rewriter in interventions.items():
                served = rewriter.rewrite(request)
                newest = {**served, "messages": [*recorded[:-1], served["messages"][-1]]}
                clients[name]["served"].send(served, turn, recorded, quotes)
                clients[name]["newest"].send(newest, turn, recorded, quotes)
        return Replayed(
            plain.figures(),
            {name: {path: each.figures() for path, each in paths.items()} for name, paths in clients.items()},
            sum(models.values()),
            {name: number for name, number in models.items() if number and name in self.catalog.models},
            {name: number for name, number in models.items() if number and name not in self.catalog.models},
        )

    def _report(self) -> None:
        self._sent += 1
        if time.monotonic() > self._reported + 20:
            self._reported = time.monotonic()
            slow = " distil is slow on long conversations." if "distil" in self.arms else ""
            log.info("Replayed %s requests so far.%s", f"{self._sent:,}", slow)

    def _turn(self, run: Trajectory, step: int) -> "_Turn":
        reply = run.replies.get(step)
        name = self.model if self.reprice else (reply.model if reply else run.model) or self.model
        name = self.catalog.find(name) or name[:80]
        model = self.catalog.models.get(name)
        output = read_usage(reply.message["usage"]).output if reply else 0
        output = output or round(sum(map(count_tokens, run.messages[step]["content"])))
        if reply is None:
            return _Turn(name, model, self.day, 0.0, output, billed=True)
        # A resumed session repeats replies that were paid for once.
        billed = reply.key not in self._seen
        self._seen.add(reply.key)
        return _Turn(name, model, self.day, reply.at.timestamp(), output, billed)


@dataclass(frozen=True)
class _Turn:
    name: str
    model: Model | None
    day: date
    seconds: float
    output: int
    billed: bool


def _head(run: Trajectory) -> tuple[Json, Json]:
    """The tools and the system prompt as a caching client sends them, and its marker."""
    usages = {step: read_usage(reply.message["usage"]) for step, reply in run.replies.items()}
    hourly = sum(usage.cache_write_1h - usage.cache_write_5m for usage in usages.values()) > 0
    marker = {"type": "ephemeral", "ttl": "1h" if hourly else "5m"}
    system = run.system
    if first := min((step for step, usage in usages.items() if usage.prompt), default=0):
        # A log may lack the system prompt or the tools, but its first usage tells how long they were.
        known = [*run.tools, *(b for m in run.messages[:first] for b in m["content"])]
        tokens = round(sum(map(count_tokens, known)) + len(system) / 4)
        system += "." * 4 * min(usages[first].prompt - tokens, 1_000_000)
    blocks = [{"type": "text", "text": system, "cache_control": marker}] if system else []
    return {"max_tokens": 1, "tools": run.tools, "system": blocks}, marker


class _ReplayClient:
    """One conversation's client, with a cold cache. Only what a request changes or adds is hashed again."""

    def __init__(self) -> None:
        self._cache = PromptCache()
        self._parts: list[Json] = []
        self._ends: list[int] = []
        self._positions: list[Position] = []
        self._tokens = dict.fromkeys(TOKEN_CLASSES, 0)
        self._usd = 0.0
        self._breaks = self._changed = self._quotes = 0

    def send(self, request: Json, turn: _Turn, recorded: list[Json], quotes: list[str]) -> None:
        before = len(self._positions)
        last = self._positions[-1].key if before else None
        same_model = before and self._parts[0]["model"] == request["model"]
        self._lay_out([{**request, "messages": []}, *request["messages"]])
        # Between the system prompt and what the newest breakpoint looks back on, nothing can be hit.
        head, tail = self._ends[0], len(self._positions) - LOOKBACK
        visible = [
            Position(each.key, math.ceil(each.tokens / _FINE), each.ttl)
            for each in self._positions[:head] + self._positions[max(head, tail) :]
        ]
        minimum = turn.model.min_cacheable if turn.model else 0
        usage = self._cache.read(visible, minimum, turn.seconds).model_copy(update={"output": turn.output})
        self._cache.write(visible, minimum, turn.seconds)
        if not turn.billed:
            return
        for name in TOKEN_CLASSES:
            self._tokens[name] += getattr(usage, name)
        self._usd += sum(turn.model.dollars(usage, turn.day).values()) if turn.model else 0
        self._breaks += bool(same_model) and [p.key for p in self._positions[before - 1 : before]] != [last]
        self._changed += request["messages"] != recorded
        self._quotes += sum(_shown(quote, request["messages"]) for quote in quotes)

    def _lay_out(self, parts: list[Json]) -> None:
        """`parts` are the request without its messages, and then each message."""
        pairs = enumerate(zip(self._parts, parts, strict=False))
        kept = next((index for index, (old, new) in pairs if old != new), min(len(parts), len(self._parts)))
        del self._ends[kept:], self._positions[self._ends[-1] if kept else 0 :]
        for index in range(kept, len(parts)):
            last = self._positions[-1] if self._positions else Position(b"", 0)
            # The model's name seeds the hash, so the key so far in its place continues the chain.
            piece = {"model": parts[0]["model"] + last.key.hex(), "messages": [parts[index]]}
            found = positions(piece if index else parts[0], scale=_FINE)
            self._positions += (Position(each.key, last.tokens + each.tokens, each.ttl) for each in found)
            self._ends.append(len(self._positions))
        self._parts = parts

    def figures(self) -> ReplayFigures:
        return ReplayFigures(
            tokens=Usage(**self._tokens),
            cost_usd=round(self._usd, 9),
            cache_breaks=self._breaks,
            changed=self._changed,
            quotes=self._quotes,
        )


def _quotes(reply: Json) -> Iterator[str]:
    """The text that each edit in a reply asks to replace."""
    for call in of_type([reply], "tool_use"):
        several = call["input"].get("edits")
        for edit in [call["input"], *(several if isinstance(several, list) else [])]:
            found = (edit.get(key) for key in _QUOTES) if isinstance(edit, dict) else ()
            yield from (quote for quote in found if isinstance(quote, str) and quote.strip())


def _shown(quote: str, messages: list[Json]) -> bool:
    texts = (text_of(result.get("content")) for result in of_type(messages[::-1], "tool_result"))
    return any(quote in text or quote in _unnumbered(text) for text in texts)


@lru_cache(maxsize=1024)
def _unnumbered(text: str) -> str:
    return _LINE_NUMBER.sub("", text)
