"""The Messages API, as agents see it."""

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import aiohttp
from aiohttp import web

from tarebench.core.clock import paused
from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD
from tarebench.gateway.exchange import keep_alive_connector
from tarebench.gateway.ledger import Ledger
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session, Stopped
from tarebench.gateway.upstream import ClientLeft, Origin, Upstream
from tarebench.network.headers import (
    CHANGED_HEADER,
    THREAD_HEADER,
    has_left,
    onward,
    refusal,
    thread_of,
    token_of,
)
from tarebench.network.server import Server
from tarebench.providers.base import Provider
from tarebench.wire import DEFAULT_WIRE, encode
from tarebench.wire.anthropic.errors import error_body
from tarebench.wire.anthropic.messages import parse_request
from tarebench.wire.anthropic.streams import event, events
from tarebench.wire.anthropic.tags import tagged

T = TypeVar("T")


class Gateway(Server):
    """Serves the trials of one run. It alone holds the real key.

    >>> with Gateway(provider, catalog, ledger) as gateway, gateway.open(session):
    ...     Anthropic(base_url=gateway.url, api_key=session.token).messages.create(...)
    """

    socket: Path

    def __init__(self, provider: Provider, catalog: Catalog, ledger: Ledger) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="tarebench-")
        super().__init__(socket=Path(self._folder.name, "api.sock"))
        self._provider, self._catalog, self._ledger = provider, catalog, ledger
        self._sessions: dict[str, Session] = {}
        self._interrupted = False
        self.app.cleanup_ctx.append(self._connect)
        self.app.router.add_post("/v1/messages", self._handle)
        self.app.router.add_post("/v1/messages/count_tokens", self._handle)

    @contextmanager
    def open(self, session: Session) -> Iterator[None]:
        """Honour the session's token. On leaving, wait for calls in flight, so that their cost is known."""
        self._sessions[session.token] = session
        if self._interrupted:
            session.stop(Ending.INTERRUPTED)
        try:
            yield
        finally:
            del self._sessions[session.token]
            while session.requests:
                time.sleep(0.01)
            session.conclude()

    def interrupt(self) -> None:
        """End every session, open or still to come."""
        self._interrupted = True
        for session in list(self._sessions.values()):
            session.stop(Ending.INTERRUPTED)

    async def _connect(self, _: web.Application) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=keep_alive_connector(),
            timeout=aiohttp.ClientTimeout(sock_connect=30),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=self._provider.http_proxy,
        ) as http:
            self._upstream = Upstream(http, self._provider, self._catalog, self._ledger, self._all_waited)
            yield
        self._folder.cleanup()

    def _all_waited(self, since: float) -> None:
        for session in list(self._sessions.values()):
            session.waited(since)

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        if not (session := self._sessions.get(token_of(http))):
            return refusal(401, "authentication_error", "This token belongs to no running trial.")
        session.requests += 1
        client, held_s = _Client(http), session.held_s()
        try:
            return await self._serve(session, client)
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, "request_too_large", "A request may hold at most 32 MiB.")
        except ClientLeft:
            return refusal(408, "timeout_error", "The client left before its request was sent.")
        except Stopped:
            # 402 is the answer that clients do not retry.
            ended = refusal(402, "billing_error", f"This trial has ended: {session.ending}.")
            return ended if client.stream is None else client.stream
        finally:
            if has_left(http) and not client.served:
                session.abandoned |= session.held_s() > held_s
            elif client.served:
                session.abandoned, session.paused_before_answer = False, paused()
            session.requests -= 1

    async def _serve(self, session: Session, client: "_Client") -> web.StreamResponse:
        http = client.http
        try:
            request = parse_request(await http.read())
        except (ValueError, ConnectionError) as error:
            return refusal(400, "invalid_request_error", str(error))
        if DEFAULT_WIRE.unbounded(request):
            return refusal(
                400, "invalid_request_error", "Tools that run at the provider are not allowed in a trial."
            )
        thread = thread_of(http) or MAIN_THREAD
        origin = Origin(
            path=http.path_qs,
            headers=_forwarded(http.headers),
            thread=ascii(thread)[1:-1][:64],
            model=request["model"],
            changed=CHANGED_HEADER in http.headers,
            left=lambda: has_left(http),
        )
        if http.path.endswith("count_tokens"):
            return _as_received(await self._upstream.ask_free(session, origin, request))

        reply, message = await self._exchange(session, origin, request, client)
        if reply.error is None:
            session.broken.pop(origin.thread, None)
            client.served |= not has_left(http)
        elif reply.relayed:
            session.broken[origin.thread] = session.broken.get(origin.thread, 0) + 1
            if session.broken[origin.thread] > self._provider.costly_retries:
                session.stop(Ending.PROVIDER_OUTAGE, f"the provider kept failing ({reply.describe()})")
            # Without this, a client may take the end of the body for the end of the message.
            await client.relay(
                reply, b"\n\n" + event(error_body("api_error", "The provider's stream broke off."))
            )
        else:
            session.reject(origin.model, reply.describe())
        if message is reply.message:
            return _as_received(reply) if client.stream is None else client.stream
        body = b"".join(events(message)) if request.get("stream") else encode(message)
        return web.Response(body=body, headers=_forwarded(reply.headers))

    async def _exchange(
        self, session: Session, origin: Origin, request: Json, client: "_Client"
    ) -> tuple[Reply, Json]:
        """The provider's last reply, and the message for the client, after any re-queries."""
        rewriter = session.rewriter
        if not rewriter.active:
            reply = await self._upstream.ask(
                session, origin, tagged(request, session.tag), "turn", client.relay
            )
            return reply, reply.message
        # A reply that may call an added tool has to be read whole before the client sees any of it.
        relay = None if rewriter.adds_tools else client.relay
        request = await _intervene(session, rewriter.rewrite, request)
        hidden: list[Json] = []
        while True:
            known = self._catalog.find(request["model"])
            if known and self._catalog.models[known].binds_thinking:
                request = await _intervene(session, rewriter.rebind, request)
            purpose = "expand" if hidden else "turn"
            reply = await self._upstream.ask(session, origin, tagged(request, session.tag), purpose, relay)
            if reply.error is not None or relay:
                return reply, reply.message
            again = await _intervene(session, rewriter.follow_up, request, reply.message, hidden)
            if again is None:
                return reply, await _intervene(session, rewriter.deliver, reply.message, hidden)
            request = again


class _Client:
    """The agent's end of one request."""

    def __init__(self, http: web.Request) -> None:
        self.http = http
        self.stream: web.StreamResponse | None = None
        self.served = False
        """It was still there when the whole answer had come."""

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        # If the client has left, the rest is still read: the provider bills it, and it holds the usage.
        with suppress(ConnectionError):
            if self.stream is None:
                self.stream = web.StreamResponse(headers=_forwarded(reply.headers))
                await self.stream.prepare(self.http)
            await self.stream.write(chunk)
            self.served = reply.error is None


async def _intervene(session: Session, step: Callable[..., T], *arguments: object) -> T:
    try:
        return await asyncio.to_thread(step, *arguments)
    except Exception as error:
        raise session.stop(Ending.TOOL_CRASH, f"an intervention raised {error!r}") from None


def _forwarded(headers: Mapping[str, str]) -> dict[str, str]:
    return onward(headers, "set-cookie", THREAD_HEADER, CHANGED_HEADER)


def _as_received(reply: Reply) -> web.Response:
    return web.Response(status=reply.status or 502, body=bytes(reply.body), headers=_forwarded(reply.headers))
