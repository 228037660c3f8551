"""The differences between what an agent sent and what the model saw, over one attempt's requests.

Each request repeats the one before it. So only the items that came or went since then are read.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, count, dropwhile
from operator import is_not
from typing import Any, NamedTuple

from tarebench.core.models import Json
from tarebench.wire import Wire
from tarebench.wire.base import Part, Piece

ORDER = "the order of the tools"
Request = tuple[Json, Wire]


class Place(NamedTuple):
    """What a piece keeps when its text is edited."""

    part: Part
    kind: str
    name: str

    @classmethod
    def of(cls, piece: Piece) -> "Place":
        return cls(piece.part, piece.kind, piece.name)


class Difference(NamedTuple):
    place: Place
    sent: tuple[Piece, ...]
    seen: tuple[Piece, ...]


@dataclass
class Compared:
    """What is new in one call."""

    conversation: int
    """The same for calls of which each continues the one before."""
    edited: list[Place]
    """What the model saw otherwise in the conversation's previous call, whoever changed it."""
    differences: list[Difference] = field(default_factory=list)
    """Those that no earlier call had."""
    differs: bool = False
    removed_chars: dict[Part, int] = field(default_factory=dict)
    """Sent less seen, over the whole request."""


def text_of(pieces: Iterable[Piece]) -> str:
    return "\n".join(piece.text for piece in pieces)


class PieceCache:
    """The pieces of each item of a trace, made once. A trace holds equal items as one object."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str, int], tuple[Any, list[Piece]]] = {}

    def of(self, wire: Wire, field: str, item: Any) -> list[Piece]:
        if (key := (wire.name, field, id(item))) not in self._known:
            self._known[key] = item, wire.pieces(field, item)
        return self._known[key][1]


class Prompt:
    """The latest of a series of requests."""

    def __init__(self, cache: PieceCache) -> None:
        self._cache = cache
        self._items: dict[tuple[Wire, str], list[Any]] = {}
        self._settings: Json = {}
        self.tools: list[str] = []

    def update(self, request: Json, wire: Wire) -> dict[Piece, int]:
        """Move on to `request`, and return by how much the count of each piece has changed."""
        moved: dict[Piece, int] = defaultdict(int)
        # The previous request may have had another format.
        for key in dict.fromkeys([*self._items, *((wire, name) for name in wire.list_fields)]):
            value = (request.get(key[1]) if key[0] is wire else None) or []
            items = value if isinstance(value, list) else [value]
            for item, times in _moves(self._items.get(key, []), items):
                for piece in self._cache.of(*key, item):
                    moved[piece] += times
            self._items[key] = items
        if (settings := wire.settings(request)) != self._settings:
            for times, each in ((-1, self._settings), (1, settings)):
                for name, value in each.items():
                    moved[Piece("settings", "setting", name, json.dumps(value, sort_keys=True), 0)] += times
            self._settings = settings
        self.tools = [str(tool.get("name")) for tool in wire.tools(request)]
        return {piece: times for piece, times in moved.items() if times}


def _moves(old: list[Any], new: list[Any]) -> Iterator[tuple[Any, int]]:
    kept = next(compress(count(), map(is_not, old, new)), min(len(old), len(new)))
    old, new = old[kept:], new[kept:]
    before, after = Counter(map(id, old)), Counter(map(id, new))
    changed = {key for key, _ in before.items() ^ after.items()}
    both = [*old, *new]
    for key, item in {
        id(item): item for item in compress(both, map(changed.__contains__, map(id, both)))
    }.items():
        yield item, after[key] - before[key]


def _reordered(one: list[str], other: list[str]) -> Difference | None:
    shared = set(one) & set(other)
    orders = ["\n".join(name for name in names if name in shared) for names in (one, other)]
    sent, seen = (Piece("tool_definitions", "setting", ORDER, order, 0) for order in orders)
    return None if sent == seen else Difference(Place.of(sent), (sent,), (seen,))


class _Conversation:
    def __init__(self, number: int, cache: PieceCache) -> None:
        self.number, self.turns = number, 0
        self._sent, self._seen = Prompt(cache), Prompt(cache)
        self._balance: dict[Place, dict[Piece, int]] = {}
        """How many more times a piece was sent than seen, where that is not zero."""
        self._removed_chars: dict[Part, int] = defaultdict(int)
        self._stands_for: dict[Piece, tuple[Piece, ...]] = {}
        """For a message that only the model saw, those that the agent sent in its place."""

    def add(self, sent: Request, seen: Request) -> Compared:
        tools = self._seen.tools
        moved, seen_moved = self._sent.update(*sent), self._seen.update(*seen)
        # A message that comes last leaves the cache whole, and a new tool does not.
        edited = [
            Place.of(piece)
            for piece, times in seen_moved.items()
            if times < 0 or piece.part not in ("conversation", "tool_output", "thinking")
        ]
        if order := _reordered(tools, self._seen.tools):
            edited.append(order.place)
        for piece, times in seen_moved.items():
            moved[piece] = moved.get(piece, 0) - times
        by_place: dict[Place, dict[Piece, int]] = defaultdict(dict)
        for piece, times in moved.items():
            if times:
                by_place[Place.of(piece)][piece] = times
                self._removed_chars[piece.part] += times * piece.chars
        differences = [self._difference(place, pieces) for place, pieces in by_place.items()]
        if order := _reordered(self._sent.tools, self._seen.tools):
            differences.append(order)
        differs = bool(self._balance or order)
        return Compared(self.number, edited, differences, differs, dict(self._removed_chars))

    def _difference(self, place: Place, moved: dict[Piece, int]) -> Difference:
        balance = self._balance.setdefault(place, {})
        for piece, times in moved.items():
            balance[piece] = balance.get(piece, 0) + times
            if not balance[piece]:
                del balance[piece]
        if not balance:
            del self._balance[place]
        if (place.part, place.kind) != ("conversation", "text"):
            sent, seen = (tuple(p for p, times in balance.items() if times * side > 0) for side in (1, -1))
            return Difference(place, sent, seen)
        # Messages have no ids, so those that went and those that came in one call are taken as one edit.
        sent, seen = (
            tuple(p for p, times in moved.items() if times * side > 0 and balance.get(p, 0) * side > 0)
            for side in (1, -1)
        )
        earlier = (p for gone in moved if gone not in balance for p in self._stands_for.pop(gone, ()))
        sent = (*dict.fromkeys(p for p in earlier if p in balance and p not in sent), *sent)
        self._stands_for.update(dict.fromkeys(seen, sent))
        return Difference(place, sent, seen)


class Comparison:
    """One attempt's calls, given in order."""

    def __init__(self, cache: PieceCache) -> None:
        self._cache, self._numbers = cache, count()
        self._threads: dict[tuple[str, bool], dict[object, _Conversation]] = defaultdict(dict)
        self._shown: set[object] = set()

    def add(self, thread: str, sent: Request | None, seen: Request) -> Compared:
        """`sent` is None for a call that a proxy made for itself."""
        compared = self._conversation((thread, sent is None), sent or seen).add(sent or seen, seen)
        compared.differences = list(filter(self._is_new, compared.differences))
        return compared

    def _conversation(self, thread: tuple[str, bool], request: Request) -> _Conversation:
        """An agent may make side calls on a thread, as for a title. Their first message tells them apart."""
        known, (body, wire) = self._threads[thread], request
        # Some formats hold the system prompt and the tools as turns.
        turns = list(dropwhile(lambda turn: turn.get("role") in ("system", "developer"), wire.turns(body)))
        first = tuple(
            piece for turn in turns[:1] for piece in self._cache.of(wire, wire.list_fields[-1], turn)
        )
        if first not in known:
            longest = max(known.values(), key=lambda each: each.turns) if known and len(turns) > 1 else None
            known[first] = longest or _Conversation(next(self._numbers), self._cache)
        known[first].turns = len(turns)
        return known[first]

    def _is_new(self, difference: Difference) -> bool:
        sent, seen = text_of(difference.sent), text_of(difference.seen)
        key: object = difference
        if difference.place.part == "system_prompt":  # The agent may change it around the same edit.
            key = frozenset(sent.split("\n")) ^ frozenset(seen.split("\n"))
        if sent == seen or key in self._shown:
            return False
        self._shown.add(key)
        return True
