"""A chat completion as a stream of chunks, and back."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from tarebench.core.models import Json
from tarebench.wire.base import encode
from tarebench.wire.openai_chat.turns import read_call
from tarebench.wire.openai_shared.content import objects, without
from tarebench.wire.openai_shared.errors import named
from tarebench.wire.sse import MALFORMED, EventFilter, EventReader, data_of

# The fields whose text comes in fragments. Any other is given whole.
_FRAGMENTED = (
    "content",
    "refusal",
    "reasoning",
    "reasoning_content",
    "arguments",
    "input",
    "text",
    "summary",
)


def event(data: Json) -> bytes:
    return b"data: %s\n\n" % encode(data)


def events(message: Json) -> Iterator[bytes]:
    head = without(message, "choices", "usage") | {"object": "chat.completion.chunk"}
    for index, choice in enumerate(message["choices"]):
        delta = dict(choice["message"])
        if calls := objects(delta.get("tool_calls")):
            delta["tool_calls"] = [{**call, "index": number} for number, call in enumerate(calls)]
        for part, reason in ((delta, None), ({}, choice.get("finish_reason"))):
            yield event({**head, "choices": [{"index": index, "delta": part, "finish_reason": reason}]})
    if message.get("usage"):
        yield event({**head, "choices": [], "usage": message["usage"]})
    yield b"data: [DONE]\n\n"


def is_usage_event(raw: bytes) -> bool:
    try:
        data = json.loads(data_of(raw))
        return bool(data.get("usage")) and not data.get("choices") and not data.get("error")
    except MALFORMED:
        return False


class _Positions:
    """The item of a list that each fragment belongs to. Some servers give calls no index, or all one."""

    def __init__(self) -> None:
        self._latest: dict[object, tuple[object, int]] = {}
        self._count = 0

    def of(self, fragment: Json, *also: object) -> int:
        key, id = (fragment.get("index"), *also), fragment.get("id")
        if key not in self._latest or (id and self._latest[key][0] not in (None, id)):
            self._latest[key] = id, self._count
            self._count += 1
        return self._latest[key][1]


def _joined(fragments: list[Json]) -> Json:
    values: dict[str, list[Any]] = defaultdict(list)
    for fragment in fragments:
        for name, value in fragment.items():
            if value is not None:
                values[name].append(value)
    return {name: _joined_field(name, given) for name, given in values.items()}


def _joined_field(name: str, given: list[Any]) -> Any:
    if all(isinstance(value, dict) for value in given):
        return _joined(given)
    if name in ("tool_calls", "reasoning_details"):
        items: dict[int, list[Json]] = defaultdict(list)
        positions, calls = _Positions(), name == "tool_calls"
        for part in (part for value in given for part in value):
            position = positions.of(part, None if calls else part.get("type"))
            items[position].append(without(part, "index") if calls else part)
        return list(map(_joined, items.values()))
    if name in _FRAGMENTED and all(isinstance(value, str) for value in given):
        return "".join(given)
    return next(filter(None, reversed(given)), given[-1])


class ChunkReader(EventReader):
    """The builder of a completion from its stream."""

    def __init__(self) -> None:
        super().__init__()
        self._deltas: dict[int, list[Json]] = defaultdict(list)
        self._reasons: dict[int, str] = {}

    def take(self, data: Json | None) -> None:
        if data is None:
            self._finish()
            return
        if data.get("error"):
            self.error = named(data["error"])
            if not data.get("usage"):
                return
        for choice in data.get("choices") or []:
            self._deltas[index := choice.get("index") or 0].append({**(choice.get("delta") or {})})
            if choice.get("finish_reason"):
                self._reasons[index] = choice["finish_reason"]
        if self._deltas or data.get("usage"):
            self.message |= {name: value for name, value in without(data, "choices").items() if value}

    def _finish(self) -> None:
        if not self._deltas:
            return
        choices = [
            {
                "index": index,
                "message": {"role": "assistant", "content": None, **_joined(deltas)},
                "finish_reason": self._reasons.get(index),
            }
            for index, deltas in sorted(self._deltas.items())
        ]
        self.message = without(self.message, "obfuscation") | {
            "object": "chat.completion",
            "choices": choices,
        }
        self.complete = True


class ChunkMerger(EventFilter):
    """The filter that joins streams of chunks under the first one's id, numbering their calls anew."""

    def __init__(self, ours: Callable[[Json], bool]) -> None:
        super().__init__()
        self._ours = ours
        self._first: Json = {}
        self._later, self._calls = False, 0
        self._positions = _Positions()
        self._places: dict[int, int | None] = {}
        """For each call of this stream, its index as the client sees it."""

    def filter(self, raw: bytes, data: Json) -> bytes:
        if data.get("error"):
            return raw
        if b"[DONE]" in self.held:
            self.held, self._later, self._positions, self._places = b"", True, _Positions(), {}
        if not self.started and data["choices"]:
            self.started, self._first = True, {name: data[name] for name in ("id", "created") if name in data}
        edited = {**data, **self._first} if self._later else data
        if not data["choices"]:
            if not data.get("usage"):
                return b"" if self._later else raw
            self.held += raw if edited == data else event(edited)
            return b""
        (choice,) = data["choices"]
        delta, reason = self._delta(choice.get("delta") or {}), choice.get("finish_reason")
        reason = "stop" if reason == "tool_calls" and not self._calls else reason

        def chunk(base: Json, **fields: object) -> bytes:
            changed = {name: value for name, value in fields.items() if value != choice.get(name)}
            whole = {**base, "choices": [{**choice, **changed}]}
            return raw if whole == data else event(whole)

        if not reason and not (self.held and data.get("usage")):
            return chunk(edited, delta=delta)
        # A last chunk may bring content too, which cannot wait, since this may not be the last stream.
        said = any(without(delta, "role").values())
        self.held += chunk(edited, delta={} if said else delta, finish_reason=reason)
        return chunk(without(edited, "usage"), delta=delta, finish_reason=None) if said else b""

    def _delta(self, delta: Json) -> Json:
        delta = without(delta, "role") if self._later else delta
        if not delta.get("tool_calls"):
            return delta
        shown = []
        for fragment in delta["tool_calls"]:
            if (position := self._positions.of(fragment)) not in self._places:
                hidden = self._ours(read_call(fragment))
                self._places[position] = None if hidden else self._calls
                self._calls += not hidden
            if (place := self._places[position]) is not None:
                shown.append({**fragment, "index": place})
        return {**delta, "tool_calls": shown} if shown else without(delta, "tool_calls")
