"""One trial's own socket, which passes requests on to another and can watch them go by."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

import aiohttp
from aiohttp import web

from tarebench.network.headers import has_left, onward, refusal, token_of
from tarebench.network.server import Server
from tarebench.wire.anthropic.messages import error_body

Answered = Callable[[aiohttp.ClientResponse], None]


class ReverseProxy(Server):
    """It takes no other trial's token, and lets go of a request once the trial is `over`."""

    socket: Path

    def __init__(self, socket: Path, target: Path, token: str, over: Callable[[], bool]) -> None:
        super().__init__(socket=socket)
        self._target, self._token, self._over = target, token, over
        self.app.cleanup_ctx.append(self._connect)
        self.app.router.add_route("*", "/{path:.*}", self._admit)

    def __enter__(self) -> Self:
        super().__enter__()
        # A container's user may be anyone. On the host, the folder above is private.
        self.socket.chmod(0o666)
        return self

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        return await self.forward(http, body)

    async def unreachable(self) -> None:
        """The target did not answer, or broke off."""

    async def forward(
        self,
        http: web.Request,
        body: bytes,
        extra: Mapping[str, str] | None = None,
        answered: Answered | None = None,
        unwanted: Callable[[], bool] = lambda: False,
    ) -> web.StreamResponse:
        """It lets go of an unanswered request that is `unwanted`, or whose client has left."""
        response = web.StreamResponse()
        passing = asyncio.create_task(self._pass(http, body, extra or {}, answered, response))
        try:
            while not (await asyncio.wait([passing], timeout=0.1))[0]:
                # Closing the connection tells the gateway not to send a request that it still holds.
                if not response.prepared and (has_left(http) or unwanted()):
                    break
                # The reply that ended the trial may still be on its way.
                if self._over() and not (await asyncio.wait([passing], timeout=1))[0]:
                    break
            if passing.done():
                passing.result()
                return response
        except (aiohttp.ClientError, OSError):
            await self.unreachable()
        finally:
            passing.cancel()
        if response.prepared:
            # Closed, so that the client cannot take the end of the body for the end of the message.
            if http.transport:
                http.transport.close()
            return response
        if self._over():
            return refusal(402, "billing_error", "This trial has ended.")
        return web.json_response(error_body("api_error", "The next hop did not answer."), status=502)

    async def _connect(self, _: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(str(self._target), limit=0, force_close=True),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as self._http:
            yield

    async def _admit(self, http: web.Request) -> web.StreamResponse:
        if token_of(http) != self._token:
            return refusal(401, "authentication_error", "This token is not this trial's.")
        try:
            body = await http.read()
        except ConnectionError:
            return refusal(400, "invalid_request_error", "The request broke off.")
        return await self.handle(http, body)

    async def _pass(
        self,
        http: web.Request,
        body: bytes,
        extra: Mapping[str, str],
        answered: Answered | None,
        response: web.StreamResponse,
    ) -> None:
        url, headers = f"http://localhost{http.rel_url}", onward(http.headers) | dict(extra)
        async with self._http.request(
            http.method, url, data=body, headers=headers, allow_redirects=False
        ) as answer:
            if answered:
                answered(answer)
            response.set_status(answer.status)
            response.headers.update(onward(answer.headers))
            # A client that left is no fault of the target's.
            with suppress(ConnectionError):
                await response.prepare(http)
            async for chunk in answer.content.iter_any():
                with suppress(ConnectionError):
                    await response.write(chunk)
