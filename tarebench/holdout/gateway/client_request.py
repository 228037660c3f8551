"""What a client's request says: whose it is, and what part it plays in the session."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import aiohttp
from aiohttp import web

from tarebench.core.models import Json
from tarebench.gateway.meter import label
from tarebench.gateway.replies import Reply
from tarebench.wire.anthropic.messages import MAX_REQUEST_BYTES, blocks, of_type, parse_request

_SESSION_HEADERS = (
    "x-tarebench-session",
    "x-claude-code-session-id",
    "x-session-id",
    "session-id",
    "session_id",
)
_SESSION_IN_USER = re.compile(r'(?:"session_id":\s*"|_session_)([\w-]+)')
_FOLDER = re.compile(rb"[Ww]orking directory: (/[^\\\"]{1,500})")
_NOT_TYPED = ("<system-reminder", "<task-notification")
_SPAWNS = ("Agent", "Task", "delegate")
_PIECE = 1 << 16
_SHORT = 20
"""Under this many characters, a repeated prompt is a "yes" or a "go on", and no rework."""


def is_call(http: web.Request) -> bool:
    return http.method == "POST" and http.path.rstrip("/").endswith("/v1/messages")


@dataclass(frozen=True)
class ClientRequest:
    http: web.Request
    body: bytes | aiohttp.StreamReader | AsyncIterator[bytes]
    """Passed on as it arrives if it is larger than any that the provider takes."""
    request: Json
    """Empty if the body could not be read as one."""

    @classmethod
    async def read(cls, http: web.Request) -> Self:
        if (http.content_length or 0) > MAX_REQUEST_BYTES:
            return cls(http, http.content, {})
        start = bytearray()
        async for chunk in http.content.iter_any():
            start += chunk
            if len(start) > MAX_REQUEST_BYTES:
                return cls(http, _whole_body(start, http), {})
        body, request = bytes(start), {}
        with suppress(ValueError):
            request = parse_request(body)
        return cls(http, body, request)

    @property
    def session_id(self) -> str | None:
        metadata = self.request.get("metadata")
        named = _SESSION_IN_USER.search(str(metadata.get("user_id"))) if isinstance(metadata, dict) else None
        return next(filter(None, map(self.http.headers.get, _SESSION_HEADERS)), named[1] if named else None)

    @property
    def subagent(self) -> bool:
        headers = self.http.headers
        return "x-claude-code-agent-id" in headers or not headers.get(
            "x-tarebench-thread", "main"
        ).startswith("main")

    @property
    def client(self) -> str:
        return label(self.http.headers.get("user-agent", "").partition(" (")[0]) or ""

    @property
    def project(self) -> str:
        folder = _FOLDER.search(self.body) if isinstance(self.body, bytes) else None
        return self.http.headers.get("x-tarebench-project") or (
            folder[1].decode(errors="replace") if folder else ""
        )

    @property
    def notional(self) -> bool:
        """A subscription's token, as against a key that is billed by use."""
        headers = self.http.headers
        return "sk-ant-oat" in headers.get("authorization", "") or "oauth-" in headers.get(
            "anthropic-beta", ""
        )

    @property
    def aside(self) -> bool:
        """Claude Code's own small errands, such as a title, which are paid for but are no turn."""
        return self.client.startswith("claude-cli/") and not self.request.get("tools")

    def counts(self, reply: Reply, *, left: bool) -> Json:
        """What this exchange adds to the session. One that failed adds nothing, since it is sent again."""
        if self.aside:
            return {}
        if reply.error is not None:
            return {} if self.subagent else {"ending": "error"}
        stop = str(reply.message.get("stop_reason"))
        history = self.request.get("messages", [])
        spawned = _spawns(history)
        again = sum(prompt in spawned for prompt in _spawns([reply.message]))
        if self.subagent:
            return {"turns": 1, "rework": again, "subagent_tasks": int(stop == "end_turn")}
        *earlier, prompt = [_prompt(message) for message in history if message.get("role") == "user"] or [""]
        again += len(prompt) >= _SHORT and prompt in earlier
        endings = {"end_turn": "finished", "stop_sequence": "finished", "refusal": "refusal"}
        ending = "interrupted" if left else endings.get(stop, "unfinished")
        return {"turns": 1, "tasks": int(bool(prompt)), "rework": again, "ending": ending}


async def _whole_body(start: bytearray, http: web.Request) -> AsyncIterator[bytes]:
    """The part of a request that has been read, and then the rest."""
    for offset in range(0, len(start), _PIECE):
        yield bytes(start[offset : offset + _PIECE])
    start.clear()
    async for chunk in http.content.iter_any():
        yield chunk


def _prompt(message: Json) -> str:
    """What the user typed, if this message is the user's and not a tool's."""
    if any(of_type([message], "tool_result")):
        return ""
    texts = [_plain(block.get("text", "")) for block in blocks(message["content"])]
    return next((text for text in reversed(texts) if text and not text.startswith(_NOT_TYPED)), "")


def _spawns(messages: list[Json]) -> set[str]:
    given = (call.get("input") for call in of_type(messages, "tool_use") if call.get("name") in _SPAWNS)
    return {_plain(each["prompt"]) for each in given if isinstance(each, dict) and "prompt" in each}


def _plain(text: object) -> str:
    return " ".join(str(text).casefold().split())
