"""Server-sent events, cut from a stream that arrives in pieces of any size."""

import json
import re
from abc import ABC, abstractmethod

from tarebench.core.models import Json
from tarebench.wire.base import MAX_REQUEST_BYTES

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_EVENT_END = re.compile(rb"\n\r?\n")


class Splitter:
    def __init__(self) -> None:
        self.rest = bytearray()
        """The start of an event whose end has not come."""

    def feed(self, chunk: bytes) -> list[bytes]:
        """The events that `chunk` completes, each with its blank line."""
        searched, start, events = max(len(self.rest) - 2, 0), 0, []
        self.rest += chunk
        for end in [match.end() for match in _EVENT_END.finditer(self.rest, searched)]:
            events.append(bytes(self.rest[start:end]))
            start = end
        del self.rest[:start]
        return events


def data_of(event: bytes) -> bytes:
    """Empty for a comment."""
    return b"\n".join(line[5:].strip() for line in event.splitlines() if line.startswith(b"data:"))


class EventReader(ABC):
    """A `ReplyReader`, less what its events mean."""

    def __init__(self) -> None:
        self.message: Json = {}
        self.error: Json | None = None
        self.complete = False
        self._size = 0
        self._splitter = Splitter()

    def feed(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size > 4 * MAX_REQUEST_BYTES:
            raise ValueError("the stream is over 128 MiB")
        for data in filter(None, map(data_of, self._splitter.feed(chunk))):
            if self.complete:
                return
            try:
                self.take(None if data == b"[DONE]" else {**json.loads(data)})
            except MALFORMED as error:
                raise ValueError(f"the stream holds a malformed event ({type(error).__name__})") from None

    @abstractmethod
    def take(self, data: Json | None) -> None:
        """Read one event. None stands for `[DONE]`."""


class EventFilter(ABC):
    """A `ReplyMerger`, less what its events mean. What it cannot read passes unchanged."""

    def __init__(self) -> None:
        self.started = False
        self.held = b""
        """The latest stream's ending."""
        self._splitter = Splitter()

    def feed(self, chunk: bytes) -> bytes:
        return b"".join(map(self._shown, self._splitter.feed(chunk)))

    def ending(self) -> bytes:
        return self.held + self._splitter.rest

    def _shown(self, raw: bytes) -> bytes:
        if (data := data_of(raw)) == b"[DONE]":
            self.held += raw
            return b""
        try:
            return self.filter(raw, json.loads(data))
        except MALFORMED:
            return raw

    @abstractmethod
    def filter(self, raw: bytes, data: Json) -> bytes:
        """What the client sees of one event."""
