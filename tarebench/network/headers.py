"""What every hop between an agent and the provider does with HTTP."""

from collections.abc import Mapping

from aiohttp import web

from tarebench.wire.anthropic.messages import error_body

THREAD_HEADER = "x-tarebench-thread"
CHANGED_HEADER = "x-tarebench-changed"
"""Marks a request that a proxy made or changed."""
HOP_HEADERS = {
    *("host", "connection", "keep-alive", "te", "trailer", "upgrade", "expect", "transfer-encoding"),
    *("proxy-authorization", "proxy-connection"),
}
_OF_THE_BYTES = ("content-length", "content-encoding", "accept-encoding")


def onward(headers: Mapping[str, str], *dropped: str) -> dict[str, str]:
    """The headers for the next hop, to which the body is sent anew."""
    left_out = {*HOP_HEADERS, *_OF_THE_BYTES, *dropped}
    return {name.lower(): value for name, value in headers.items() if name.lower() not in left_out}


def token_of(http: web.Request) -> str:
    return http.headers.get("x-api-key") or http.headers.get("authorization", "").removeprefix("Bearer ")


def thread_of(http: web.Request) -> str | None:
    return http.headers.get(THREAD_HEADER) or http.headers.get("x-claude-code-agent-id")


def has_left(http: web.Request) -> bool:
    """Whether the client has closed its connection."""
    return http.transport is None or http.transport.is_closing()


def refusal(status: int, kind: str, message: str) -> web.Response:
    """An error that clients are told not to retry."""
    return web.json_response(error_body(kind, message), status=status, headers={"x-should-retry": "false"})
