"""A response as server-sent events, and back."""

from collections.abc import Callable, Iterator

from tarebench.core.models import Json
from tarebench.wire.base import encode
from tarebench.wire.openai_responses.items import is_call, output
from tarebench.wire.openai_shared.content import objects, without
from tarebench.wire.openai_shared.errors import named
from tarebench.wire.sse import EventFilter, EventReader

_OPENINGS = ("response.created", "response.queued", "response.in_progress")
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
# For a call whose arguments come in fragments: their field, and the name of their events.
_ARGUMENTS = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


def event(data: Json) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (data["type"].encode(), encode(data))


def events(message: Json) -> Iterator[bytes]:
    opening: Json = {**message, "status": "in_progress", "output": [], "usage": None}
    found: list[Json] = [{"type": "response.created", "response": opening}]
    for index, item in enumerate(output(message)):
        found += ({**data, "output_index": index} for data in _item_events(item))
    found.append({"type": f"response.{message.get('status') or 'completed'}", "response": message})
    return (event({**data, "sequence_number": number}) for number, data in enumerate(found))


def _item_events(item: Json) -> Iterator[Json]:
    added, its = "response.output_item.added", {"item_id": item.get("id")}
    if item.get("type") == "message":
        yield {"type": added, "item": {**item, "content": []}}
        for index, part in enumerate(objects(item.get("content"))):
            field, at = "text" if "text" in part else "refusal", {**its, "content_index": index}
            yield {"type": "response.content_part.added", **at, "part": {**part, field: ""}}
            yield {"type": f"response.{part['type']}.delta", **at, "delta": part[field], "logprobs": []}
            yield {"type": f"response.{part['type']}.done", **at, field: part[field], "logprobs": []}
            yield {"type": "response.content_part.done", **at, "part": part}
    elif item.get("type") in _ARGUMENTS:
        field, name = _ARGUMENTS[item["type"]]
        yield {"type": added, "item": {**item, field: ""}}
        yield {"type": f"{name}.delta", **its, "delta": item[field]}
        yield {"type": f"{name}.done", **its, field: item[field]}
    else:
        yield {"type": added, "item": item}
    yield {"type": "response.output_item.done", "item": item}


class ResponseReader(EventReader):
    """The builder of a response from its stream.

    A rate limit or a full context is reported after `response.created`, so the message begins only with
    its first item.
    """

    def __init__(self) -> None:
        super().__init__()
        self._opening: Json = {}
        self._items: list[Json] = []

    def take(self, data: Json | None) -> None:
        if data is None:
            return
        kind = data.get("type")
        if kind in _OPENINGS:
            self._opening = _reply(data["response"])
        elif kind in _ENDINGS:
            self._finish(_reply(data["response"]), failed=kind == "response.failed")
        elif kind == "error" or data.get("error"):
            self.error = named(data.get("error") or without(data, "type", "sequence_number"))
        elif str(kind).startswith("response.output_"):
            self.message = self.message or {**self._opening, "output": self._items, "usage": None}
            if kind == "response.output_item.done":
                self._items.append({**data["item"]})

    def _finish(self, response: Json, *, failed: bool) -> None:
        self.complete = True
        if failed:
            self.error = self.error or named(response.get("error") or "the response failed")
        if not failed or self.message or (response.get("usage") or {}).get("input_tokens"):
            # Some servers do not repeat the items.
            whole = {"status": "completed", **response, "output": output(response) or self._items}
            self.message = without(self._opening, "status") | whole


def _reply(response: Json) -> Json:
    """Without the longest of what it repeats from the request."""
    return without(response, "instructions", "tools")


class ResponseMerger(EventFilter):
    """The filter that joins streams under the first response's id, numbering items and events anew."""

    def __init__(self, ours: Callable[[Json], bool]) -> None:
        super().__init__()
        self._ours = ours
        self._first: Json = {}
        self._later = self._edited = False
        self._items: list[Json] = []
        self._places: dict[int, int | None] = {}
        """For each item of this stream, its index as the client sees it."""
        self._sequence = 0

    def filter(self, raw: bytes, data: Json) -> bytes:
        kind = data["type"]
        if kind in _OPENINGS:
            if kind == "response.created" and self.started:
                self.held, self._places, self._later, self._edited = b"", {}, True, True
            if self._later:
                return b""
            self.started, self._first = True, {"id": data["response"].get("id")}
        elif kind in _ENDINGS:
            whole = {**data, "response": {**data["response"], **self._first, "output": self._items}}
            self.held = self._numbered(whole) if self._edited else raw
            if kind != "response.failed":
                return b""
            failure, self.held = self.held, b""
            return failure
        elif "output_index" in data:
            if (place := self._place(data)) is None:
                self._edited = True
                return b""
            data = {**data, "output_index": place}
        shown = self._numbered(data) if self._edited else raw
        self._sequence += 1
        return shown

    def _place(self, data: Json) -> int | None:
        if (index := data["output_index"]) not in self._places:
            hidden = is_call(data["item"], self._ours)
            self._places[index] = None if hidden else len(self._items)
            self._items += [] if hidden else [data["item"]]
        if (place := self._places[index]) is not None and "item" in data:
            self._items[place] = data["item"]
        return place

    def _numbered(self, data: Json) -> bytes:
        return event({**data, "sequence_number": self._sequence})
