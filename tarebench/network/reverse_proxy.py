"""A reverse proxy for one trial, from a Unix socket of its own to another."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from pathlib import Path

import aiohttp
from aiohttp import web

from tarebench.network.forwarding import OnReply, forward, hang_up
from tarebench.network.headers import SENT_HEADER, error_reply, has_left, onward, refusal, wire_of
from tarebench.network.server import Server

_BASE = "http://localhost"


class ReverseProxy(Server):
    """A server that forwards one trial's requests to `target`, until the trial is `over`."""

    socket: Path

    def __init__(self, socket: Path, target: Path, token: str, over: Callable[[], bool]) -> None:
        super().__init__(socket=socket)
        self._target, self._token, self._over = target, token, over
        self.app.cleanup_ctx.append(self._connect)
        self.app.router.add_route("*", "/{path:.*}", self._admit)

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        return await self.forward(http, body)

    async def unreachable(self) -> None:
        """The target did not answer, or broke off."""

    async def forward(
        self,
        http: web.Request,
        body: bytes,
        extra: Mapping[str, str] | None = None,
        on_reply: OnReply | None = None,
        unwanted: Callable[[], bool] = lambda: False,
    ) -> web.StreamResponse:
        """Forward with `extra` headers. Give up before the reply if it is `unwanted` or the client left."""
        response = web.StreamResponse()
        headers = onward(http.headers, SENT_HEADER) | dict(extra or {})
        sending = asyncio.create_task(
            forward(self._http, _BASE, http, response, headers, body, on_reply=on_reply, to_the_end=True)
        )
        try:
            while not (await asyncio.wait([sending], timeout=0.1))[0]:
                # Closing the connection tells the gateway not to send a request that it still holds.
                if not response.prepared and (has_left(http) or unwanted()):
                    break
                # The reply that ended the trial may still be on its way.
                if self._over() and not (await asyncio.wait([sending], timeout=1))[0]:
                    break
            if sending.done():
                sending.result()
                return response
        except (aiohttp.ClientError, OSError):
            await self.unreachable()
        finally:
            sending.cancel()
        if response.prepared:
            hang_up(http)
            return response
        if self._over():
            return refusal(402, "billing_error", "This trial has ended.", wire_of(http))
        return error_reply(502, "api_error", "The upstream server did not answer.", wire_of(http))

    async def _connect(self, _: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(str(self._target), limit=0, force_close=True),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as self._http:
            yield

    async def _admit(self, http: web.Request) -> web.StreamResponse:
        if wire_of(http).token(http.headers) != self._token:
            return refusal(401, "authentication_error", "This token is not this trial's.", wire_of(http))
        try:
            body = await http.read()
        except ConnectionError:
            return refusal(400, "invalid_request_error", "The request broke off.", wire_of(http))
        return await self.handle(http, body)
