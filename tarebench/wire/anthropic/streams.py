"""A message as server-sent events, and back."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from tarebench.core.models import Json
from tarebench.wire.anthropic.turns import is_call
from tarebench.wire.base import MAX_REQUEST_BYTES, encode
from tarebench.wire.sse import MALFORMED

# For each type of delta: the field that it carries, and the block's field that this extends.
_DELTAS = {
    "text_delta": ("text", "text"),
    "thinking_delta": ("thinking", "thinking"),
    "signature_delta": ("signature", "signature"),
    "input_json_delta": ("partial_json", "input"),
}
_EVENT_END = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")


def event(data: Json) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (data["type"].encode(), encode(data))


def events(message: Json) -> Iterator[bytes]:
    ends = {key: message.get(key) for key in ("stop_reason", "stop_sequence", "stop_details")}
    usage = message.get("usage") or {}
    start = {**message, **dict.fromkeys(ends), "content": [], "usage": {**usage, "output_tokens": 1}}
    yield event({"type": "message_start", "message": start})
    for index, block in enumerate(message["content"]):
        parts = {kind: names for kind, names in _DELTAS.items() if names[1] in block}
        empty = {field: {} if field == "input" else "" for _, field in parts.values()}
        yield event({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
        for kind, (carrier, field) in parts.items():
            value = json.dumps(block[field]) if field == "input" else block[field]
            yield event(
                {"type": "content_block_delta", "index": index, "delta": {"type": kind, carrier: value}}
            )
        yield event({"type": "content_block_stop", "index": index})
    yield event(
        {"type": "message_delta", "delta": ends, "usage": {"output_tokens": usage.get("output_tokens")}}
    )
    yield event({"type": "message_stop"})


class StreamReader:
    """The builder of a message from its stream."""

    def __init__(self) -> None:
        self.message: Json = {}
        self.error: Json | None = None
        self.complete = False
        self._size = 0
        self._line = bytearray()
        self._counted = False
        self._blocks: dict[int, Json] = {}
        self._parts: dict[tuple[int, str], list[str]] = defaultdict(list)

    def feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size > 2 * MAX_REQUEST_BYTES:
            raise ValueError("the stream is over 64 MiB")
        *lines, rest = chunk.split(b"\n")
        for end in lines:
            line, self._line = self._line + end, bytearray()
            if line.startswith(b"data:") and not self.complete:
                try:
                    self._take(json.loads(line[5:]))
                except (LookupError, TypeError, AttributeError, RecursionError) as error:
                    raise ValueError(f"the stream holds a malformed event ({error!r})") from None
        self._line += rest

    def _take(self, data: Json) -> None:
        match data["type"]:
            case "message_start":
                self.message = {**data["message"], "usage": {**(data["message"].get("usage") or {})}}
            case "content_block_start":
                self._blocks[data["index"]] = {**data["content_block"]}
            case "content_block_delta" if data["delta"]["type"] in _DELTAS:
                carrier, field = _DELTAS[data["delta"]["type"]]
                self._parts[data["index"], field].append(data["delta"][carrier])
            case "message_delta":
                # These are running totals: they overwrite, and a field left out keeps its value.
                totals = {key: value for key, value in (data.get("usage") or {}).items() if value is not None}
                self._counted |= "output_tokens" in totals
                self.message = {**self.message, **data["delta"], "usage": self.message["usage"] | totals}
            case "message_stop":
                self._finish()
            case "error":
                self.error = {**data["error"]}

    def _finish(self) -> None:
        for (index, field), parts in self._parts.items():
            text = "".join(parts)
            if field != "input":
                self._blocks[index][field] = (self._blocks[index].get(field) or "") + text
                continue
            try:
                self._blocks[index][field] = json.loads(text)
            except ValueError:  # A call with no arguments, or one cut off by max_tokens.
                self._blocks[index].setdefault(field, {})
        self.message["content"] = list(self._blocks.values())
        if not self._counted:
            self.message["usage"].pop("output_tokens", None)  # The opening count is provisional.
        self.complete = True


class EventMerger:
    """The filter that joins Messages streams, numbering their blocks anew."""

    def __init__(self, ours: Callable[[Json], bool]) -> None:
        self._ours = ours
        self._rest, self._ending = b"", b""
        self.started, self._shown = False, 0
        self._places: dict[int, int] = {}

    def feed(self, chunk: bytes) -> bytes:
        *whole, self._rest = _EVENT_END.split(self._rest + chunk)
        return b"".join(map(self._filter, whole))

    def ending(self) -> bytes:
        return self._ending + self._rest

    def _filter(self, raw: bytes) -> bytes:
        try:
            data = json.loads(raw.partition(b"data:")[2])
            if data["type"] == "message_start":
                first, self.started, self._places, self._ending = not self.started, True, {}, b""
                return raw if first else b""
            if data["type"] in ("message_delta", "message_stop"):
                self._ending += raw
                return b""
            index = data["index"]
            if data["type"] == "content_block_start" and not is_call(data["content_block"], self._ours):
                self._places[index] = self._shown
                self._shown += 1
            if index not in self._places:
                return b""
            return raw if self._places[index] == index else event({**data, "index": self._places[index]})
        except MALFORMED:
            return raw
