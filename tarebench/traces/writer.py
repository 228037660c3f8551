"""The writer of a trace, which stores each text and each item of a list once."""

import hashlib
import json
import logging
import marshal
import os
import threading
from collections.abc import Callable
from itertools import compress, count, repeat
from operator import ne
from pathlib import Path
from typing import Any

from tarebench.core.models import Json
from tarebench.wire import DEFAULT_WIRE, Wire

START = b'{"kind":"trace",'
_LONG_TEXT = 64
_encode = json.JSONEncoder(separators=(",", ":")).encode


def append_private(path: Path, data: bytes) -> None:
    """Add to a trace that only its owner can read. A trace's first line starts the file afresh."""
    if data.startswith(START):
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.unlink(missing_ok=True)
    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        while data:
            data = data[os.write(file, data) :]
    finally:
        os.close(file)


class TraceWriter:
    """The recorder of one attempt, for use from any thread.

    No method raises: the trace ends at its first failed write, with a warning, and the trial goes on.
    A request is read at once, so the caller may change it afterwards.
    """

    def __init__(self, append: Callable[[bytes], object]) -> None:
        self._append = append
        self._lock = threading.Lock()
        self._ids = count()
        self._failed = False
        self._stored: set[str] = set()
        self._lines: list[str] = []
        self._latest: dict[tuple[str, str, str], tuple[list[bytes], list[str]]] = {}
        """For each kind, thread and field: the items of its latest list, as snapshots and as references."""
        self._record(lambda: {"kind": "trace", "schema": 1})

    def sent(self, thread: str, request: Json, wire: Wire = DEFAULT_WIRE) -> int:
        """Record a request as the agent sent it, and return its id."""
        id = next(self._ids)
        self._record(lambda: self._request("sent", thread, request, wire) | {"id": id})
        return id

    def upstream(
        self, call_id: str, sent_id: int | None, thread: str, request: Json, wire: Wire = DEFAULT_WIRE
    ) -> None:
        """Record a call before it leaves. `sent_id` is the agent's request that caused it, if known."""
        self._record(
            lambda: self._request("upstream", thread, request, wire) | {"id": call_id, "sent": sent_id}
        )

    def reply(self, call_id: str, message: Json | None = None, error: str | None = None) -> None:
        """Record how a call ended. A stream that broke has an error and the part of the message that came."""
        self._record(lambda: {"kind": "reply", "id": call_id, "message": self._pack(message), "error": error})

    def note(self, **fields: object) -> None:
        """Record what the control of a coupled run must tell the other arms."""
        self._record(lambda: {"kind": "note", **fields})

    def _record(self, event: Callable[[], Json]) -> None:
        with self._lock:
            if self._failed:
                return
            try:
                self._lines.append(_encode(event()))
                self._append("\n".join([*self._lines, ""]).encode())
            except Exception as error:
                # Later lines would refer to the ones that were lost.
                self._failed = True
                logging.getLogger(__name__).warning("A trial's trace ends early: %.200s", error)
            self._lines.clear()

    def _request(self, kind: str, thread: str, request: Json, wire: Wire) -> Json:
        fields = {
            name: self._changes((kind, thread, name), value) if isinstance(value, list) else self._pack(value)
            for name, value in request.items()
        }
        named = {} if wire is DEFAULT_WIRE else {"wire": wire.name}
        return {"kind": kind, "thread": thread, **named, "request": fields}

    def _changes(self, key: tuple[str, str, str], items: list[Any]) -> list[str | list[int]]:
        """A list as slices of the previous one, and references to the items that are not in that."""
        old_snapshots, old = self._latest.get(key, ([], []))
        snapshots = _snapshots(items)
        kept = next(compress(count(), map(ne, snapshots, old_snapshots)), min(len(items), len(old)))
        references, positions = old[:kept], dict(zip(old[kept:], count(kept)))
        run = [0, kept] if kept else []
        changes: list[str | list[int]] = [run] if run else []
        for at in range(kept, len(items)):
            unchanged = at < len(old) and snapshots[at] == old_snapshots[at]
            reference = old[at] if unchanged else self._store(self._pack(items[at]))
            references.append(reference)
            if run and run[1] < len(old) and old[run[1]] == reference:
                run[1] += 1
            else:
                start = at if unchanged else positions.get(reference)
                run = [] if start is None else [start, start + 1]
                changes.append(run or reference)
        self._latest[key] = snapshots, references
        return changes

    def _pack(self, value: Any) -> Any:
        """`value` with its long texts stored apart, so that a changed message does not repeat them."""
        if isinstance(value, dict):
            return {name: self._pack(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._pack(each) for each in value]
        if isinstance(value, str) and (len(value) >= _LONG_TEXT or value.startswith("#")):
            return self._store(value, "text")
        return value

    def _store(self, value: Any, field: str = "item") -> str:
        entry = f'"{field}":{_encode(value)}'
        reference = "#" + hashlib.sha256(entry.encode()).hexdigest()[:20]
        if reference not in self._stored:
            self._stored.add(reference)
            self._lines.append(f'{{"kind":"value","id":"{reference}",{entry}}}')
        return reference


def _snapshots(items: list[Any]) -> list[bytes]:
    """Quick copies to compare. Unlike `==`, they tell 1 from true, and one order of keys from another."""
    try:
        return list(map(marshal.dumps, items, repeat(2)))
    except ValueError:  # A plug-in may use a subclass of dict or str.
        return [_encode(item).encode() for item in items]
