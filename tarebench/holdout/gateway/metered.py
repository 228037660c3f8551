"""A call to the provider on a session's behalf: sent once, logged before, and priced after."""

import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime

import aiohttp

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD, Call
from tarebench.gateway import exchange, meter
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.holdout.gateway import transport
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.store import SessionAssignment
from tarebench.wire import DEFAULT_WIRE, encode
from tarebench.wire.anthropic.messages import effort_of

_SUBAGENT = "subagent"


class Metered:
    def __init__(
        self, http: aiohttp.ClientSession, upstream: str, real: bool, catalog: Catalog, book: SessionRecorder
    ) -> None:
        self._http, self._upstream, self._real = http, upstream, real
        self._catalog, self._book = catalog, book

    async def send(
        self,
        session: SessionAssignment,
        ask: ClientRequest,
        relay: Relay,
        request: Json | None = None,
        purpose: str = "turn",
    ) -> Reply:
        """Send `request` in the ask's place. If it is missing or no different, the client's own bytes go."""
        request = request or ask.request
        headers, body = transport.outgoing(ask.http), ask.body
        if request != ask.request:
            body = encode(request)
            headers["content-length"] = str(len(body))
        worst = self._worst_case(request)
        call = Call(
            id=secrets.token_hex(8),
            trial=Trial(task="", arm=session.arm, repeat=0),
            attempt=0,
            thread=_SUBAGENT if ask.subagent else MAIN_THREAD,
            purpose=purpose,
            started_at=datetime.now(UTC),
            requested_model=meter.label(ask.request.get("model")) or "",
            sent_model=meter.label(request.get("model")) or "",
            effort=effort_of(request),
            upper_usd=worst or 0,
        )
        await self._book.note(
            session, call=call, unbounded=worst is None, notional=ask.notional, unverified=not self._real
        )
        began, reply, logged = time.monotonic(), exchange.unanswered(), False

        async def log() -> None:
            nonlocal logged
            if not logged:
                logged = True
                await self._end(session, call, request, reply, time.monotonic() - began, worst is None)

        async def logged_first(_: Reply, chunk: bytes) -> None:
            # A reply that the client has in full is on record, however this process ends.
            if reply.error is None:
                await log()
            await relay(reply, chunk)

        try:
            url = transport.address(self._upstream, ask.http)
            await exchange.post(self._http, url, headers, body, reply, logged_first, to_the_end=True)
        finally:
            await log()
        return reply

    def _worst_case(self, request: Json) -> float | None:
        if (known := self._catalog.find(request.get("model", ""))) and not DEFAULT_WIRE.unbounded(request):
            with suppress(InputError, OverflowError):
                model = self._catalog.models[known]
                return DEFAULT_WIRE.worst_case(request, encode(request), model, datetime.now(UTC).date())
        return None

    async def _end(
        self,
        session: SessionAssignment,
        sent: Call,
        request: Json,
        reply: Reply,
        latency: float,
        unbounded: bool,
    ) -> None:
        try:
            # The names of tools may tell what the work is about.
            call = meter.ended(sent, request, reply, latency, self._catalog).model_copy(
                update={"tools_called": ()}
            )
        except (InputError, OverflowError):
            call, unbounded = sent.model_copy(update={"state": "ended"}), True
        for name in {charge.model for charge in call.charges} - set(self._catalog.models):
            unbounded = True
            self._book.say_once(
                f"{name} has no price, so its sessions count as unpriced. Add it to a file in conf/prices/."
            )
        tokens = call.usage.prompt + call.usage.output
        await self._book.note(
            session,
            call=call,
            unbounded=unbounded and call.cost_usd is None,
            simulated=call.simulated,
            subagent_tokens=min(tokens, 10**12) if call.thread == _SUBAGENT else 0,
        )
