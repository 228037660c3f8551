"""What an attempt's trace or transcript adds to its rows."""

import json
from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Literal

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.records import Call
from tarebench.traces.reader import events
from tarebench.viewer.comparison import Compared, Comparison, PieceCache, Prompt, Request
from tarebench.wire import DEFAULT_WIRE, WIRES_BY_NAME, Wire
from tarebench.wire.sse import MALFORMED

_WAITING_REQUESTS = 64
"""How many of a thread's latest requests a call may stand for."""


@dataclass
class Said:
    """A model's reply."""

    text: str = ""
    commands: list[Json] = field(default_factory=list)

    @classmethod
    def of(cls, message: Json | None, wire: Wire = DEFAULT_WIRE) -> "Said":
        if not message or not wire.is_message(message):
            return cls()
        return cls(wire.text(message), wire.tool_calls(message))

    @classmethod
    def in_turns(cls, turns: list[Json], wire: Wire) -> "Said":
        history = wire.with_turns({}, turns)
        return cls(wire.prompt_text(history).strip(), wire.past_calls(history))


@dataclass
class Recording:
    """Each dict is by a call's id, unless it says otherwise."""

    source: Literal["trace", "transcript", "rows"] = "rows"
    replies: dict[str, Said] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    compared: dict[str, Compared] = field(default_factory=dict)
    by_proxy: set[str] = field(default_factory=set)
    outputs: dict[str, str] = field(default_factory=dict)
    """By a command's id."""
    prompts: dict[str, str] = field(default_factory=dict)
    """By thread."""
    problem: str | None = None
    """Why the file was not read to its end."""


def from_trace(path: Path) -> Recording:
    recording = Recording("trace")
    try:
        _read_trace(path, recording)
    except InputError as error:
        recording.problem = f"{error} What comes before is shown."
    except OSError as error:
        recording.problem = f"Cannot read {path}: {error.strerror}."
    except MALFORMED:
        recording.problem = f"{path} holds a request that cannot be read. What comes before is shown."
    return recording


def _read_trace(path: Path, recording: Recording) -> None:
    cache = PieceCache()
    comparison = Comparison(cache)
    requests: dict[int, Request] = {}
    wires: dict[str, Wire] = {}
    waiting: dict[str, deque[int]] = defaultdict(deque)
    latest: dict[str, Prompt] = defaultdict(lambda: Prompt(cache))
    with_tools: set[str] = set()
    for event in events(path):
        if event.kind == "sent":
            requests[event.id] = event.body, event.wire
            waiting[event.thread].append(event.id)
            if len(waiting[event.thread]) > _WAITING_REQUESTS:
                del requests[waiting[event.thread].popleft()]
            for piece in latest[event.thread].update(event.body, event.wire):
                if piece.kind == "result":
                    recording.outputs.setdefault(piece.name, piece.text)
            # A side call, as for a title, may come before the one that gives the task.
            if event.thread not in with_tools:
                recording.prompts[event.thread] = _first_prompt(event.body, event.wire)
                with_tools.update([event.thread] if event.wire.tools(event.body) else [])
        elif event.kind == "upstream":
            sent, wires[event.id] = requests.get(event.sent), event.wire
            compared = recording.compared[event.id] = comparison.add(
                event.thread, sent, (event.body, event.wire)
            )
            if sent is None:
                recording.by_proxy.add(event.id)
            # The agent never sees the output of a tool that an intervention added.
            for piece in (piece for each in compared.differences for piece in each.seen):
                if piece.kind == "result":
                    recording.outputs.setdefault(piece.name, piece.text)
        else:
            recording.replies[event.id] = Said.of(event.body, wires.pop(event.id, DEFAULT_WIRE))
            if event.error:
                recording.errors[event.id] = str(event.error)


def from_transcript(path: Path, calls: list[Call]) -> Recording:
    """A transcript names no calls, so each reply goes to its thread's next call that used the same tools."""
    recording = Recording("transcript")
    replies: dict[str, deque[Said]] = defaultdict(deque)
    try:
        for thread in json.loads(path.read_bytes())["threads"]:
            if turns := thread.get("messages"):
                wire = WIRES_BY_NAME[thread.get("wire", DEFAULT_WIRE.name)]
                request = wire.with_turns({}, turns)
                recording.prompts.setdefault(thread["thread"], _first_prompt(request, wire))
                recording.outputs |= {
                    each.id: wire.result_text(each.native) for each in wire.results(request)
                }
                replies[thread["thread"]] += _replies(turns, wire)
    except (OSError, *MALFORMED):
        return Recording(problem=f"{path} cannot be read.")
    for call in calls:
        queue = replies[call.thread]
        if (
            call.answered
            and queue
            and {each.get("name") for each in queue[0].commands} == set(call.tools_called)
        ):
            recording.replies[call.id] = queue.popleft()
    return recording if recording.prompts else Recording()


def _replies(turns: list[Json], wire: Wire) -> list[Said]:
    if wire is DEFAULT_WIRE:
        return [Said.of(turn) for turn in turns if wire.is_reply(turn)]
    # In Responses, one reply is several items.
    return [Said.in_turns(list(items), wire) for own, items in groupby(turns, wire.is_reply) if own]


def _first_prompt(request: Json, wire: Wire = DEFAULT_WIRE) -> str:
    return "\n".join(next(iter(wire.user_texts(request)), []))
