"""The HTTP server that a trial's agent takes for the provider."""

import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from aiohttp import web

from tarebench.core.clock import paused
from tarebench.core.endings import Ending
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD
from tarebench.gateway.admission import Admission, ClientLeft
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import connect
from tarebench.gateway.ledger import Ledger
from tarebench.gateway.meter import label
from tarebench.gateway.session import Session, Stopped
from tarebench.gateway.trial_policy import TrialPolicy, Upstream
from tarebench.network.headers import has_left, refusal, thread_of
from tarebench.network.server import Server
from tarebench.providers.base import Provider
from tarebench.wire import WIRES, Wire


class Gateway(Server):
    """The gateway for the trials of one run. It alone holds the real key.

    >>> with Gateway(provider, catalog, ledger) as gateway, gateway.open(session):
    ...     Anthropic(base_url=gateway.url, api_key=session.token).messages.create(...)
    """

    socket: Path

    def __init__(self, provider: Provider, catalog: Catalog, ledger: Ledger) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="tarebench-")
        super().__init__(socket=Path(self._folder.name, "api.sock"))
        self.provider, self._catalog, self.ledger = provider, catalog, ledger
        self._sessions: dict[str, Session] = {}
        self._policies: dict[Session, Callable[..., TrialPolicy]] = {}
        self._interrupted = False
        self.app.cleanup_ctx.append(self._connect)
        for wire in WIRES:
            for path in (wire.path, *wire.other_paths, *wire.free_paths):
                self.app.router.add_post(path, partial(self._handle, wire))

    @contextmanager
    def open(self, session: Session, policy: Callable[..., TrialPolicy] = TrialPolicy) -> Iterator[None]:
        """Honour the session's token. On leaving, wait for calls in flight, so that their cost is known."""
        self._policies[session] = policy
        self._sessions[session.token] = session
        if self._interrupted:
            session.stop(Ending.INTERRUPTED)
        try:
            yield
        finally:
            del self._sessions[session.token]
            while session.requests:
                time.sleep(0.01)
            del self._policies[session]
            session.conclude()

    def interrupt(self) -> None:
        """End every session, open or still to come."""
        self._interrupted = True
        for session in list(self._sessions.values()):
            session.stop(Ending.INTERRUPTED)

    async def _connect(self, _: web.Application) -> AsyncIterator[None]:
        async with connect(self.provider.http_proxy) as http:
            self._upstream = Upstream(http, self.provider, Admission(self.ledger, self._all_waited))
            yield
        self._folder.cleanup()

    def _all_waited(self, since: float) -> None:
        for session in list(self._sessions.values()):
            session.waited(since)

    async def _handle(self, wire: Wire, http: web.Request) -> web.StreamResponse:
        if not (session := self._sessions.get(wire.token(http.headers))):
            return refusal(401, "authentication_error", "This token belongs to no running trial.", wire)
        session.requests += 1
        client, held_s = Client(http, "set-cookie"), session.held_s()
        try:
            return await self._serve(wire, session, client)
        except web.HTTPRequestEntityTooLarge:
            return refusal(413, "request_too_large", "A request may hold at most 32 MiB.", wire)
        except ClientLeft:
            return await client.fail(
                wire, 408, "timeout_error", "The client left before its request was sent."
            )
        except Stopped:
            # 402 is the answer that clients do not retry.
            return await client.fail(wire, 402, "billing_error", f"This trial has ended: {session.ending}.")
        finally:
            if has_left(http) and not client.served:
                session.abandoned |= session.held_s() > held_s
            elif client.served:
                session.abandoned, session.paused_before_answer = False, paused()
            session.requests -= 1

    async def _serve(self, wire: Wire, session: Session, client: Client) -> web.StreamResponse:
        http = client.http
        try:
            request = wire.parse(await http.read())
        except (ValueError, ConnectionError) as error:
            return refusal(400, "invalid_request_error", str(error), wire)
        if unbounded := wire.unbounded(request):
            return refusal(400, "invalid_request_error", f"{unbounded} are not allowed in a trial.", wire)
        thread = ascii(thread_of(http) or MAIN_THREAD)[1:-1][:64]
        pipeline = self._policies.get(session, TrialPolicy)(
            client,
            wire,
            self._catalog,
            request,
            session.trial,
            session.attempt,
            thread,
            session,
            self._upstream,
        )
        if http.path in wire.free_paths:
            return client.response(await pipeline.send_unbilled())
        reply = await pipeline.serve()
        if reply.error is None:
            client.served |= not has_left(http)
        elif reply.relayed:
            # Without an error event, a client may take the end of the body for the end of the message.
            return await client.fail(wire, 502, "api_error", "The provider's stream broke off.")
        else:
            session.reject(label(request["model"]) or "", reply.describe())
        return client.response(reply)
