"""Claude Code's transcripts. Each block of a reply has a line of its own, which repeats the whole usage."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.importers.trajectories import usage
from tarebench.importers.trajectories.base import (
    MALFORMED,
    Conversation,
    RecordedReply,
    Skipped,
    Trajectory,
    string,
)
from tarebench.importers.trajectories.lines import BOM, records
from tarebench.importers.trajectories.threads import Thread, Turn
from tarebench.wire import MAX_REQUEST_BYTES, encode
from tarebench.wire.anthropic.messages import blocks

_BOOKKEEPING = re.compile(
    "system|summary|attachment|queue-operation|last-prompt|tools-used|atis-latch|cost-state|progress|result"
    "|file-history-snapshot|custom-title|agent-setting|api-request(-route|-shape|-blob)?"
)
# The lines of one reply are never this many replies apart.
_WINDOW = 256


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
    """Each reply once, with its final usage."""
    waiting: dict[str, RecordedReply] = {}
    for _, _, reply in _lines(file, skipped):
        if reply:
            waiting[reply.id] = reply
            if len(waiting) > _WINDOW:
                yield waiting.pop(next(iter(waiting)))
    yield from waiting.values()


def trajectories(file: Path, skipped: Skipped) -> Iterator[Trajectory]:
    """A conversation for each branch of each thread, and a new one after each compaction."""
    trees: dict[str, _Tree] = defaultdict(_Tree)
    parts = 0
    for line, name, reply in _lines(file, skipped):
        if line["type"] == "system" and line.get("subtype") == "compact_boundary":
            parts += 1
            yield from trees.pop(name, _Tree()).finish(f"{file.stem}/{name}/{parts}", skipped)
            continue
        try:
            trees[name].add(line, reply)
        except MALFORMED:
            skipped["malformed lines"] += 1
    for name, tree in trees.items():
        yield from tree.finish(f"{file.stem}/{name}/{parts + 1}", skipped)


def _lines(file: Path, skipped: Skipped) -> Iterator[tuple[Json, str, RecordedReply | None]]:
    """Each line with its thread and, if the model wrote it, the reply as it is known so far."""
    threads, usages = _Threads(), _Usages()
    for line in records(file, skipped):
        kind, thread, reply = line.get("type"), threads.of(line), None
        if kind == "assistant":
            try:
                reply = _reply(line, file, thread)
                # Claude Code writes these itself, after an error.
                reply = None if reply.model == "<synthetic>" else usages.latest(reply, line["message"])
            except MALFORMED:
                skipped["malformed lines"] += 1
                reply = None
        elif kind != "user" and not _BOOKKEEPING.fullmatch(str(kind)):
            skipped["unknown lines"] += 1
        if kind:
            yield line, thread, reply


class _Threads:
    """Early versions name no subagent, so each chain of `parentUuid` links is taken for one."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._count, self._last = 0, "side"

    def of(self, line: Json) -> str:
        if subagent := line.get("agentId") or line.get("parent_tool_use_id"):
            return str(subagent)
        if not line.get("isSidechain"):
            return MAIN_THREAD
        uuid, parent = str(line.get("uuid")), line.get("parentUuid", "")
        if parent is None and uuid not in self._names:
            self._count += 1
            self._last = "side" + f"-{self._count}" * (self._count > 1)
        self._last = self._names.setdefault(uuid, self._names.get(str(parent), self._last))
        return self._last


class _Usages:
    """A line with no stop reason holds the usage at the start of its reply's stream."""

    def __init__(self) -> None:
        self._replies: dict[str, tuple[RecordedReply | None, dict[int, int]]] = {}

    def latest(self, reply: RecordedReply, message: Json) -> RecordedReply:
        final, sizes = self._replies.get(reply.id, (None, {}))
        if message.get("stop_reason"):
            final = reply
        elif not final:
            sizes |= usage.output_sizes(blocks(message.get("content") or []))
        self._replies[reply.id] = final, sizes
        if len(self._replies) > _WINDOW:
            del self._replies[next(iter(self._replies))]
        return final or usage.unfinished(reply, sizes)


def _reply(line: Json, file: Path, thread: str) -> RecordedReply:
    message, stamp = line["message"], line.get("timestamp")
    usage.checked(message["usage"])
    return RecordedReply(
        id=string(message["id"]),
        session=string(line.get("sessionId") or file.stem),
        thread=thread,
        at=datetime.fromisoformat(stamp).astimezone(UTC) if stamp else datetime.now(UTC),
        model=string(message["model"]),
        requested_model=string(line.get("requestedModel") or message["model"]),
        message={**message, "content": bool(message.get("content"))},
    )


class _Tree:
    """A thread's turns, linked by `parentUuid`. A rewind or an edited prompt starts a branch."""

    def __init__(self) -> None:
        self._parents: dict[Turn, Turn | None] = {}
        self._lines: dict[str, Turn | None] = {}
        self._replies: dict[str, Turn] = {}
        self._last: Turn | None = None
        self._bytes = 0

    def add(self, line: Json, reply: RecordedReply | None) -> None:
        if self._bytes > MAX_REQUEST_BYTES or line.get("uuid") in self._lines:
            return
        # A line whose parent is not in the file continues the one before it.
        link = line.get("parentUuid", "")
        turn = None if link is None else self._lines.get(link, self._last)
        if reply or line["type"] == "user":
            turn = self._last = self._say(line, reply, turn)
        if uuid := line.get("uuid"):
            self._lines[uuid] = turn

    def _say(self, line: Json, reply: RecordedReply | None, parent: Turn | None) -> Turn:
        content = list(filter(None, map(Conversation.clean, blocks(line["message"]["content"]))))
        self._bytes += 100 + sum(len(encode(block)) for block in content)
        if reply and (turn := self._replies.get(reply.id)) and turn.reply:
            turn.blocks += content
            turn.reply = replace(reply, at=turn.reply.at)
            return turn
        # The results of parallel calls each hang from their own call's line, and are no branches.
        if not reply and parent and parent.reply and (line.get("isMeta") or any("id" in b for b in content)):
            parent.results += content
            return parent
        turn = Turn("assistant" if reply else "user", content, reply)
        self._parents[turn] = parent
        if reply:
            self._replies[reply.id] = turn
        return turn

    def finish(self, name: str, skipped: Skipped) -> Iterator[Trajectory]:
        """A later branch starts at the last reply that it shares, which fills its cache."""
        if self._bytes > MAX_REQUEST_BYTES:
            skipped["runs over the limits"] += 1
            return
        continued: set[Turn | None] = set()
        for turn, parent in reversed(self._parents.items()):
            if turn.reply or turn in continued:
                continued.add(parent)
        newest = {parent: turn for turn, parent in self._parents.items()}
        told: set[Turn] = set()
        for number, end in enumerate((turn for turn in self._replies.values() if turn not in continued), 1):
            path = [end]
            while parent := self._parents[path[-1]]:
                path.append(parent)
            shared = next((turn for turn in path if turn.reply and turn in told), None)
            path.reverse()
            while path[-1] in newest:
                path.append(newest[path[-1]])
            told.update(path)
            yield from Thread(name + f"/{number}" * (number > 1), path).trajectory(shared)
