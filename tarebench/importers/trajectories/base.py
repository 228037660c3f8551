"""A recorded conversation, and how loose turns are put into the shape that the Messages API accepts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from tarebench.core.models import Json
from tarebench.wire.anthropic.messages import of_type

Skipped = Counter[str]
"""How many files, lines and runs were passed over, by reason."""

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError)
"""What reading a record of the wrong shape raises."""

_TEXTS = ("text", "input_text", "output_text")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True)
class RecordedReply:
    """What a transcript says of one answered request."""

    id: str
    session: str
    thread: str
    at: datetime
    model: str
    requested_model: str
    message: Json
    """The provider's message, with its usage. `content` says only whether there was any."""
    source: str = "claude-code"
    estimated: bool = False
    """Whether the log lacks the final count of output, so that it was taken from the reply's length."""

    @property
    def key(self) -> int:
        """The same for the copies that a resumed or forked session makes."""
        return hash((self.id, self.model))


@dataclass(frozen=True)
class Trajectory:
    id: str
    source: str
    """tau-bench, swe-agent, mini-swe-agent, atif, claude-code or tarebench."""
    system: str
    tools: list[Json]
    """Inferred from the calls, where the source does not record their definitions."""
    messages: list[Json]
    """User and assistant in turn, each with a list of blocks. Only the last call may lack its result."""
    model: str | None = None
    replies: dict[int, RecordedReply] = field(default_factory=dict)
    """By step, where the source records them."""
    first_step: int = 1
    """Earlier turns are history that the first request carried over, as after a compaction."""

    @property
    def steps(self) -> list[int]:
        """Where the assistant speaks: `messages[:step]` was the request, and `messages[step]` the reply."""
        return list(range(self.first_step, len(self.messages), 2))


class Conversation:
    """Joins turns of one role, and gives each call an id of its own and a result in the next turn."""

    def __init__(self) -> None:
        self.messages: list[Json] = []
        self._calls = 0
        # Recorded ids repeat, within one run too.
        self._waiting: dict[str, list[str]] = {}

    @property
    def waiting(self) -> str | None:
        """The recorded id of the oldest call that has no result."""
        return next(iter(self._waiting), None)

    @staticmethod
    def clean(block: Json) -> Json | None:
        """A recorded Messages API block, checked. Thinking, images and empty text give None."""
        match block["type"]:
            case "text" if string(block["text"]).strip():
                return {"text": block["text"]}
            case "tool_use":
                arguments = {**block["input"]}
                return {"id": string(block["id"]), "name": string(block["name"]), "input": arguments}
            case "tool_result":
                text, failed = flatten(block.get("content")), bool(block.get("is_error"))
                return {"id": string(block["tool_use_id"]), "text": text, "failed": failed}
        return None

    def extend(self, role: str, cleaned: Iterable[Json]) -> None:
        for block in cleaned:
            if "id" not in block:
                self.say(role, block["text"])
            elif "name" in block and role == "assistant":
                self.call(block["id"], block["name"], block["input"])
            elif "failed" in block and role == "user":
                self.answer(block["id"], block["text"], block["failed"])

    def say(self, role: str, text: str) -> None:
        if string(text).strip():
            self.add(role, {"type": "text", "text": text})

    def call(self, recorded: str, name: str, arguments: Json) -> None:
        if not isinstance(arguments, dict):
            raise TypeError("a call's input is an object")
        self._calls += 1
        ours = f"toolu_{self._calls:04}"
        self.add("assistant", {"type": "tool_use", "id": ours, "name": string(name), "input": arguments})
        self._waiting.setdefault(string(recorded), []).append(ours)

    def answer(self, recorded: str, text: str, failed: bool = False) -> None:
        if recorded not in self._waiting:
            self.say("user", text)
            return
        result = {
            "type": "tool_result",
            "tool_use_id": self._waiting[recorded].pop(),
            "content": string(text),
        }
        if not self._waiting[recorded]:
            del self._waiting[recorded]
        self.add("user", {**result, "is_error": True} if failed else result)

    def add(self, role: str, block: Json) -> None:
        if not self.messages and role == "assistant":
            self.say("user", "(The start was not recorded.)")
        if not self.messages or self.messages[-1]["role"] != role:
            if role == "assistant":
                self._close()
            self.messages.append({"role": role, "content": []})
        self.messages[-1]["content"].append(block)

    def finish(self) -> list[Json]:
        if len(self.messages) < 2:
            raise ValueError("the assistant never speaks")
        if self.messages[-1]["role"] == "user":
            self._close()
        return self.messages

    def _close(self) -> None:
        for recorded, ours in list(self._waiting.items()):
            for _ in range(len(ours)):
                self.answer(recorded, "(No result was recorded.)")
        self.messages[-1]["content"].sort(key=lambda block: block["type"] != "tool_result")


def describe(skipped: Skipped | dict[str, int]) -> str:
    return ", ".join(f"{reason} ({number:,})" for reason, number in sorted(skipped.items()))


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("text is required")
    return value


def flatten(content: Any) -> str:
    """The text of a string, of nothing, or of a list of parts. Images are left out."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if part["type"] in _TEXTS)
    return string(content or "")


def infer_tools(conversations: Iterable[list[Json]]) -> list[Json]:
    """A definition of each tool that was called, with every argument that it was given."""
    tools: dict[str, Json] = {}
    for messages in conversations:
        for call in of_type(messages, "tool_use"):
            arguments = tools.setdefault(call["name"], {})
            for name, value in call["input"].items():
                arguments.setdefault(name, {"type": _TYPES.get(type(value), "string")})
    return [
        {"name": name, "input_schema": {"type": "object", "properties": dict(sorted(tools[name].items()))}}
        for name in sorted(tools)
    ]
