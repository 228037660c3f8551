"""The client's end of one request, to which a reply is passed on."""

from collections.abc import Mapping
from contextlib import suppress

from aiohttp import web

from tarebench.gateway.replies import Reply
from tarebench.network.forwarding import hang_up
from tarebench.network.headers import end_to_end, error_reply, refusal
from tarebench.wire import Wire


class Client:
    """The connection of one model call. The reply's `dropped` headers are not passed on to it."""

    def __init__(self, http: web.Request, *dropped: str) -> None:
        self.http = http
        self.stream: web.StreamResponse | None = None
        self.served = False
        """It was still there when the whole answer had come."""
        self.left = False
        """It closed the connection before its stream was whole."""
        self._dropped = ("content-length", "content-encoding", *dropped)

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        # If the client has left, the rest is still read: the provider bills it, and it holds the usage.
        self.left |= self.http.transport is None and not self.served
        with suppress(ConnectionError):
            if self.stream is None:
                self.stream = web.StreamResponse(headers=self._headers(reply))
                await self.stream.prepare(self.http)
            await self.stream.write(chunk)
            self.served = reply.error is None

    def response(self, reply: Reply) -> web.StreamResponse:
        """The reply as it came. A stream that broke off is broken off for the client too."""
        if self.stream is not None:
            if not reply.received:
                hang_up(self.http)
            return self.stream
        if reply.status is None or not reply.received:
            said = f"tarebench got no whole answer from upstream ({reply.describe()})"
            return error_reply(502, "api_error", said, reply.wire)
        return web.Response(status=reply.status, body=bytes(reply.body), headers=self._headers(reply))

    async def fail(self, wire: Wire, status: int, kind: str, message: str) -> web.StreamResponse:
        """An error of the gateway's own, which is an event if a stream has begun."""
        if self.stream is None:
            return refusal(status, kind, message, wire)
        if not self.served:
            with suppress(ConnectionError):
                await self.stream.write(b"\n\n" + wire.error_event({"type": kind, "message": message}))
        return self.stream

    def _headers(self, reply: Reply) -> Mapping[str, str]:
        return end_to_end(reply.fields, *self._dropped)
