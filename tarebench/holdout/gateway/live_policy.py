"""The pipeline's policy for live work: the client's own bytes and key, no retry, and no content on record."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import aiohttp

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD, Call
from tarebench.gateway import exchange
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import Relay
from tarebench.gateway.pipeline import PendingTurn, Pipeline
from tarebench.gateway.replies import Reply
from tarebench.holdout import repricing
from tarebench.holdout.gateway import transport
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.store import SessionAssignment
from tarebench.network.forwarding import address
from tarebench.wire import encode

MAX_REQUERIES = 8
"""For one request. A trial has its limit on steps instead."""


@dataclass(frozen=True)
class LiveUpstream:
    """What all of a live gateway's requests share."""

    http: aiohttp.ClientSession
    url: str
    real: bool
    catalog: Catalog
    recorder: SessionRecorder


class LivePolicy(Pipeline):
    """One request of a user's everyday work."""

    # A reply that the client has in full is then on record, however this process ends.
    records_before_last_chunk = True

    def __init__(
        self, upstream: LiveUpstream, session: SessionAssignment, incoming: ClientRequest, client: Client
    ) -> None:
        trial = Trial(task="", arm=session.arm, repeat=0)
        thread = "subagent" if incoming.subagent else MAIN_THREAD
        super().__init__(client, incoming.wire, upstream.catalog, incoming.request, trial, 0, thread)
        self._upstream, self._recorder = upstream, upstream.recorder
        self._session, self._incoming = session, incoming
        self._real = incoming.cloud.real if incoming.cloud else upstream.real
        if incoming.cloud and (call := incoming.cloud.call(client.http)):
            self.premium = call.premium
        self._unbounded = True
        """The latest call has no worst case."""

    def requeries_left(self, turn: PendingTurn) -> float:
        return 0 if self.client.left else MAX_REQUERIES - len(turn.answered)

    async def send(self, request: Json, purpose: str = "turn", relay: Relay | None = None) -> Reply:
        """A server that refuses to be asked for a stream's usage gets the request without that."""
        reply = await super().send(request, purpose, relay)
        refused = reply.status in (400, 422) and re.search(rb"stream_options|include_usage", reply.body)
        if not refused or not self.asks_usage or self.wire.asking_usage(request) is request:
            return reply
        self.asks_usage = False
        return await super().send(request, purpose, relay)

    def worst_case(self, request: Json, body: bytes) -> float:
        dollars = None
        if (known := self.catalog.find(request.get("model", ""))) and not self.wire.unbounded(request):
            with suppress(InputError, OverflowError):
                model = self.catalog.models[known]
                dollars = self.wire.worst_case(request, body, model, datetime.now(UTC).date())
        self._unbounded = dollars is None
        return dollars or 0

    async def begin(self, call: Call, request: Json) -> Call:
        await self._recorder.note(
            self._session,
            call=call,
            unbounded=self._unbounded,
            notional=self._incoming.notional,
            unverified=not self._real,
        )
        return call

    async def post(self, request: Json, body: bytes, reply: Reply, relay: Relay) -> None:
        """A request that no intervention changed goes as the client's own bytes."""
        http, changed = self.client.http, request != self.original
        url, headers = address(self._upstream.url, http), transport.outgoing(http)
        if (cloud := self._incoming.cloud) and isinstance(own := self._incoming.body, bytes):
            body = encode(cloud.provider.native(request)) if changed else own
            headers["content-length"] = str(len(body))
            await cloud.post(self._upstream.http, http, headers, body, reply, relay)
            return
        if changed:
            headers["content-length"] = str(len(body))
        sent = body if changed else self._incoming.body
        await exchange.post(self._upstream.http, url, headers, sent, reply, relay, to_the_end=True)

    def price(self, call: Call, request: Json, reply: Reply, latency: float) -> Call:
        try:
            # The names of tools may tell what the work is about.
            return super().price(call, request, reply, latency).model_copy(update={"tools_called": ()})
        except (InputError, OverflowError):
            self._unbounded = True
            return call.model_copy(update={"state": "ended"})

    async def record(self, call: Call, reply: Reply) -> None:
        unpriced = {charge.model for charge in call.charges} - set(self.catalog.models)
        for name in unpriced:
            self._unbounded = True
            fix = (
                "Add the tier to the model's `factors`." if " (" in name else self.catalog.how_to_price(name)
            )
            self._recorder.say_once(
                f"{name} has no price, so its sessions count as unpriced until you add one. Its tokens are "
                f"recorded. {fix}"
            )
        await self._recorder.note(
            self._session,
            call=call,
            unbounded=self._unbounded and call.cost_usd is None,
            tiers=repricing.tiers(reply.message) if unpriced else None,
            simulated=call.simulated,
            subagent_tokens=min(call.usage.prompt + call.usage.output, 10**12) if call.by_subagent else 0,
        )
