"""The HTTP headers that tarebench reads, adds and drops between an agent and the provider."""

from collections.abc import Mapping

from aiohttp import web
from multidict import CIMultiDict

from tarebench.wire import DEFAULT_WIRE, Wire, wire_for

THREAD_HEADER = "x-tarebench-thread"
CHANGED_HEADER = "x-tarebench-changed"
"""Marks a request that a proxy made or changed."""
SENT_HEADER = "x-tarebench-sent"
"""The id, in the trial's trace, of the agent's request that a proxy's call stands for."""
_HOP_BY_HOP = {
    *("host", "connection", "keep-alive", "te", "trailer", "upgrade", "expect", "transfer-encoding"),
    *("proxy-authorization", "proxy-connection"),
}


def end_to_end(headers: Mapping[str, str], *dropped: str) -> CIMultiDict[str]:
    """The headers that a proxy passes on: all but `dropped` and those that describe one connection."""
    left_out = {*_HOP_BY_HOP, *dropped}
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in left_out)


def onward(headers: Mapping[str, str], *dropped: str) -> dict[str, str]:
    """The same, in lower case, for a body that was decoded and is sent anew."""
    kept = end_to_end(headers, "content-length", "content-encoding", "accept-encoding", *dropped)
    return {name.lower(): value for name, value in kept.items()}


def wire_of(http: web.Request) -> Wire:
    return wire_for(http.path) or DEFAULT_WIRE


def is_call(http: web.Request) -> bool:
    return http.method == "POST" and wire_for(http.path) is not None


def thread_of(http: web.Request) -> str | None:
    """The subagent that sent a request, by our header, Claude Code's, Codex's or OpenCode's."""
    get = http.headers.get
    if named := get(THREAD_HEADER) or get("x-claude-code-agent-id"):
        return named
    if get("x-codex-parent-thread-id"):
        return get("thread-id")
    return get("x-session-id") if get("x-parent-session-id") else None


def has_left(http: web.Request) -> bool:
    """Whether the client has closed its connection."""
    return http.transport is None or http.transport.is_closing()


def error_reply(status: int, kind: str, message: str, wire: Wire = DEFAULT_WIRE) -> web.Response:
    return web.json_response(wire.error_body(kind, message), status=status)


def refusal(status: int, kind: str, message: str, wire: Wire = DEFAULT_WIRE) -> web.Response:
    """An error that clients are told not to retry."""
    response = error_reply(status, kind, message, wire)
    response.headers["x-should-retry"] = "false"
    return response
