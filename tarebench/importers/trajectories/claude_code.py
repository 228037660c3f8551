"""Claude Code's transcripts. Each block of a reply has a line of its own, which repeats the whole usage."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.importers.trajectories.base import (
    MALFORMED,
    Conversation,
    RecordedReply,
    Skipped,
    Trajectory,
    infer_tools,
    string,
)
from tarebench.importers.trajectories.lines import BOM, records
from tarebench.wire import MAX_REQUEST_BYTES, encode
from tarebench.wire.anthropic.messages import blocks

_BOOKKEEPING = re.compile(
    "system|summary|attachment|queue-operation|last-prompt|tools-used|atis-latch|cost-state|progress|result"
    "|file-history-snapshot|custom-title|api-request(-route|-shape|-blob)?"
)
# The lines of one reply are never this many replies apart.
_WINDOW = 256

_Count = Annotated[int, Field(strict=True, ge=0, le=10**9)]


class _Usage(BaseModel):
    input_tokens: _Count
    output_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None
    cache_creation: dict[str, _Count | None] | None = None
    server_tool_use: dict[str, _Count | None] | None = None
    iterations: "list[_Usage] | None" = None


def is_transcript(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.readline(64).removeprefix(BOM).strip()
    # One JSON document, whose lines need not be searched.
    if start.startswith(b"[") or start == b"{":
        return False
    # A transcript can open with any number of summaries and snapshots, which name no session.
    lines = records(file, Skipped())
    telling = (
        line for line in lines if "sessionId" in line or not _BOOKKEEPING.fullmatch(str(line.get("type")))
    )
    first = islice(telling, 20)
    return any("type" in line and ("sessionId" in line or "message" in line) for line in first)


def replies(file: Path, skipped: Skipped) -> Iterator[RecordedReply]:
    """Each reply once, with the usage of its last line."""
    waiting: dict[str, RecordedReply] = {}
    for _, reply in _lines(file, skipped):
        if reply:
            waiting[reply.id] = reply
            if len(waiting) > _WINDOW:
                yield waiting.pop(next(iter(waiting)))
    yield from waiting.values()


def trajectories(file: Path, skipped: Skipped) -> Iterator[Trajectory]:
    """A conversation for each thread, and a new one after each compaction."""
    threads: dict[str, _TranscriptThread] = defaultdict(_TranscriptThread)
    parts = 0
    for line, reply in _lines(file, skipped):
        name = _thread(line)
        if line["type"] == "system":
            parts += 1
            yield from threads.pop(name, _TranscriptThread()).finish(f"{file.stem}/{name}/{parts}", skipped)
            continue
        try:
            threads[name].add(line, reply)
        except MALFORMED:
            skipped["malformed lines"] += 1
    for name, thread in threads.items():
        yield from thread.finish(f"{file.stem}/{name}/{parts + 1}", skipped)


def _lines(file: Path, skipped: Skipped) -> Iterator[tuple[Json, RecordedReply | None]]:
    for line in records(file, skipped):
        kind = line.get("type")
        if kind == "user" or (kind == "system" and line.get("subtype") == "compact_boundary"):
            yield line, None
        elif kind == "assistant":
            try:
                reply = _reply(line, file)
            except MALFORMED:
                skipped["malformed lines"] += 1
                continue
            # Claude Code writes these itself, after an error.
            if reply.model != "<synthetic>":
                yield line, reply
        elif not _BOOKKEEPING.fullmatch(str(kind)):
            skipped["unknown lines"] += 1


def _thread(line: Json) -> str:
    subagent = line.get("agentId") or line.get("parent_tool_use_id") or (line.get("isSidechain") and "side")
    return str(subagent or MAIN_THREAD)


def _reply(line: Json, file: Path) -> RecordedReply:
    message, stamp = line["message"], line.get("timestamp")
    _Usage.model_validate(message["usage"])
    return RecordedReply(
        id=string(message["id"]),
        session=string(line.get("sessionId") or file.stem),
        thread=_thread(line),
        at=datetime.fromisoformat(stamp).astimezone(UTC) if stamp else datetime.now(UTC),
        model=string(message["model"]),
        requested_model=string(line.get("requestedModel") or message["model"]),
        message={**message, "content": bool(message.get("content"))},
    )


@dataclass
class _TranscriptTurn:
    reply: RecordedReply | None
    blocks: list[Json] = field(default_factory=list)


class _TranscriptThread:
    """A tool's result may be written between two lines of one reply, so turns are gathered first."""

    def __init__(self) -> None:
        self._turns: dict[object, _TranscriptTurn] = {}
        self._seen: set[str] = set()
        self._bytes = 0

    def add(self, line: Json, reply: RecordedReply | None) -> None:
        if self._bytes > MAX_REQUEST_BYTES or line.get("uuid") in self._seen:
            return
        content = list(filter(None, map(Conversation.clean, blocks(line["message"]["content"]))))
        self._bytes += 100 + sum(len(encode(block)) for block in content)
        if uuid := line.get("uuid"):
            self._seen.add(uuid)
        turn = self._turns.setdefault(reply.id if reply else len(self._turns), _TranscriptTurn(reply))
        turn.blocks += content
        if reply and turn.reply:
            turn.reply = replace(reply, at=turn.reply.at)

    def finish(self, name: str, skipped: Skipped) -> Iterator[Trajectory]:
        if self._bytes > MAX_REQUEST_BYTES:
            skipped["runs over the limits"] += 1
            return
        talk, found = Conversation(), {}
        for turn in self._turns.values():
            talk.extend("assistant" if turn.reply else "user", turn.blocks)
            if turn.reply and talk.messages and talk.messages[-1]["role"] == "assistant":
                found[len(talk.messages) - 1] = turn.reply
        if found:
            messages, model = talk.finish(), next(iter(found.values())).model
            yield Trajectory(name, "claude-code", "", infer_tools([messages]), messages, model, found)
