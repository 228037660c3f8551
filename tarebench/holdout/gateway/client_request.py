"""A client's request on live work: whose it is, and what part it plays in the session."""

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
from tarebench.holdout.gateway.cloud import LiveCloud
from tarebench.network.headers import thread_of, wire_of
from tarebench.wire import MAX_REQUEST_BYTES, Wire

_SESSION_HEADERS = (
    "x-tarebench-session",
    "x-claude-code-session-id",
    "x-parent-session-id",
    "x-session-id",
    "session-id",
    "session_id",
)
_FOLDER = re.compile(rb"[Ww]orking directory: (/[^\\\"]{1,500})")
_NOT_TYPED = ("<system-reminder", "<task-notification")
_SPAWNS = ("Agent", "Task", "task", "delegate")
_PIECE = 1 << 16
_SHORT = 20
"""Under this many characters, a repeated prompt is a "yes" or a "go on", and no rework."""


@dataclass(frozen=True)
class ClientRequest:
    """A model call as it reached the live gateway."""

    http: web.Request
    body: bytes | aiohttp.StreamReader | AsyncIterator[bytes]
    """Passed on as it arrives if it is larger than any that the provider takes."""
    request: Json
    """Empty if the body could not be read as one."""
    cloud: LiveCloud | None = None
    """Set if the client called a cloud in that cloud's own form."""

    @classmethod
    async def read(cls, http: web.Request, cloud: LiveCloud | None = None) -> Self:
        if cloud:
            body = await cloud.read(http)
            return cls(http, body, cloud.parse(http, body), cloud)
        if (http.content_length or 0) > MAX_REQUEST_BYTES:
            return cls(http, http.content, {})
        start = bytearray()
        async for chunk in http.content.iter_any():
            start += chunk
            if len(start) > MAX_REQUEST_BYTES:
                return cls(http, _whole_body(start, http), {})
        body, request = bytes(start), {}
        with suppress(ValueError):
            request = wire_of(http).parse(body)
        return cls(http, body, request)

    @property
    def wire(self) -> Wire:
        return wire_of(self.http)

    @property
    def session_id(self) -> str | None:
        return next(
            filter(None, map(self.http.headers.get, _SESSION_HEADERS)), self.wire.session_id(self.request)
        )

    @property
    def subagent(self) -> bool:
        return "x-claude-code-agent-id" in self.http.headers or not (
            thread_of(self.http) or "main"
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
        return self.wire.on_subscription(self.http.headers)

    @property
    def aside(self) -> bool:
        """Whether it is an agent's side request, as for a title, which is paid for but is no turn."""
        return self.client.startswith(("claude-cli/", "opencode/")) and not self.wire.tools(self.request)

    def counts(self, reply: Reply, *, left: bool) -> Json:
        """What this exchange adds to the session. One that failed adds nothing, since it is sent again."""
        if self.aside:
            return {}
        if reply.error is not None:
            return {} if self.subagent else {"ending": "error"}
        stop = str(self.wire.stop_reason(reply.message))
        spawned = _spawns(self.wire.past_calls(self.request))
        again = sum(prompt in spawned for prompt in _spawns(self.wire.tool_calls(reply.message)))
        if self.subagent:
            return {"turns": 1, "rework": again, "subagent_tasks": int(stop == "end_turn")}
        *earlier, prompt = [_prompt(texts) for texts in self.wire.user_texts(self.request)] or [""]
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


def _prompt(texts: list[str]) -> str:
    """What the user typed, among the texts of one turn."""
    return next(
        (text for text in map(_plain, reversed(texts)) if text and not text.startswith(_NOT_TYPED)), ""
    )


def _spawns(calls: list[Json]) -> set[str]:
    given = (call.get("input") for call in calls if call.get("name") in _SPAWNS)
    return {_plain(each["prompt"]) for each in given if isinstance(each, dict) and "prompt" in each}


def _plain(text: object) -> str:
    return " ".join(str(text).casefold().split())
