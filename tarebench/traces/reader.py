"""The reader of a trace."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.traces.writer import START
from tarebench.wire import DEFAULT_WIRE, WIRES_BY_NAME, Wire


@dataclass
class SentRequest:
    """A request as the agent sent it, before any proxy or intervention."""

    id: int
    thread: str
    request: Json
    wire: str = DEFAULT_WIRE.name
    """The request's format."""


@dataclass
class UpstreamCall:
    """A request as it went to the provider. With neither `reply` nor `error`, its end was never recorded."""

    id: str
    """The call's id in calls.jsonl."""
    sent: SentRequest | None
    thread: str
    request: Json
    reply: Json | None = None
    error: str | None = None
    wire: str = DEFAULT_WIRE.name
    """The format of the request and the reply."""


@dataclass
class Trace:
    """An attempt's requests and calls by id, in order. Equal messages are one object, so change none."""

    sent: dict[int, SentRequest] = field(default_factory=dict)
    calls: dict[str, UpstreamCall] = field(default_factory=dict)


def is_trace(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(START)) == START


def read_trace(path: Path) -> Trace:
    """The trace in a file, without a last line that a kill or a full disk has torn."""
    with path.open("rb") as file:
        return trace_in(file, path)


def notes_in(lines: Iterable[bytes]) -> list[Json]:
    """What `TraceWriter.note` wrote, in order."""
    return [json.loads(line) for line in lines if line.startswith(b'{"kind":"note"') and line.endswith(b"\n")]


def trace_in(lines: Iterable[bytes], name: object) -> Trace:
    trace = Trace()
    for event in _events(lines, name):
        if event.kind == "sent":
            trace.sent[event.id] = SentRequest(event.id, event.thread, event.body, event.wire.name)
        elif event.kind == "upstream":
            trace.calls[event.id] = UpstreamCall(
                event.id, trace.sent.get(event.sent), event.thread, event.body, wire=event.wire.name
            )
        elif call := trace.calls.get(event.id):
            call.reply, call.error = event.body, event.error
    return trace


class Event(NamedTuple):
    """A line of kind `sent`, `upstream` or `reply`."""

    kind: str
    id: Any
    body: Any
    """The request, or the reply's message if there is one. Equal messages are one object, so change none."""
    thread: str = ""
    sent: Any = None
    error: str | None = None
    wire: Wire = DEFAULT_WIRE
    """A request's format. A reply has that of its call."""


def events(path: Path) -> Iterator[Event]:
    """A trace's events in order. Only each thread's latest request is held."""
    with path.open("rb") as file:
        yield from _events(file, path)


def _events(lines: Iterable[bytes], name: object) -> Iterator[Event]:
    reader = _TraceReader()
    for number, line in enumerate(lines, 1):
        try:
            event = reader.add(json.loads(line)) if line.endswith(b"\n") else None
            hash(event and (event.id, event.sent))  # Readers use both as keys.
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise InputError(f"{name}, line {number}: the trace is damaged.") from None
        if event:
            yield event


class _TraceReader:
    def __init__(self) -> None:
        self._values: Json = {}
        self._latest: dict[tuple[str, str, str], list[Any]] = {}

    def add(self, line: Json) -> Event | None:
        wire = WIRES_BY_NAME[line.get("wire", DEFAULT_WIRE.name)]
        match line["kind"]:
            case "trace" if line["schema"] != 1:
                raise InputError("The trace was written by a later release. Upgrade tarebench to read it.")
            case "value":
                self._values[line["id"]] = line["text"] if "text" in line else self._unpack(line["item"])
            case "sent":
                return Event("sent", line["id"], self._request(line), line["thread"], wire=wire)
            case "upstream":
                return Event(
                    "upstream", line["id"], self._request(line), line["thread"], line["sent"], wire=wire
                )
            case "reply":
                return Event("reply", line["id"], self._unpack(line["message"]), error=line["error"])
        return None

    def _request(self, line: Json) -> Json:
        request: Json = {}
        for name, value in line["request"].items():
            if not isinstance(value, list):
                request[name] = self._unpack(value)
                continue
            key = line["kind"], line["thread"], name
            old, items = self._latest.get(key, []), []
            for change in value:
                items += [self._values[change]] if isinstance(change, str) else old[change[0] : change[1]]
            request[name] = self._latest[key] = items
        return request

    def _unpack(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._unpack(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._unpack(each) for each in value]
        return self._values[value] if isinstance(value, str) and value.startswith("#") else value
