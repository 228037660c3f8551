"""The pipeline that every model call passes: rewrite, send, meter, record.

Two policies fill in its steps: `gateway/trial_policy.py` and `holdout/gateway/live_policy.py`.
"""

import asyncio
import math
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar, TypeVar

from tarebench.core.clock import monotonic
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Call
from tarebench.gateway import exchange, meter
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.gateway.rewriter import Rewriter
from tarebench.gateway.stream_merger import StreamMerger, without_usage
from tarebench.wire import Wire, encode

T = TypeVar("T")


@dataclass
class PendingTurn:
    """The progress of one client request, which takes several calls if the model uses an added tool."""

    request: Json
    """What goes upstream next."""
    answered: list[Json] = field(default_factory=list)
    """The model's messages so far, each of which called added tools only."""
    hidden: list[Json] = field(default_factory=list)
    """Those messages and the tools' results, as items of a history."""


@dataclass
class Pipeline(ABC):
    """The path of one client request to the provider and back. A subclass is a policy."""

    records_before_last_chunk: ClassVar[bool] = False
    """Whether a call goes on record before the client has its whole stream, and not just after."""

    client: Client
    wire: Wire
    catalog: Catalog
    original: Json
    """The request as it reached the gateway."""
    trial: Trial
    attempt: int
    thread: str
    asks_usage: bool = field(default=True, init=False)
    """Whether a stream's usage is asked for where the client did not ask."""
    premium: float = field(default=1, init=False)
    """See `Provider.premium`."""

    async def answer(self, rewriter: Rewriter, turn: PendingTurn) -> Reply:
        """Send a rewritten request, and ask again for as long as the model calls added tools only.

        The client sees one message without those calls, streamed as it comes if it asked for a stream.
        """
        if not rewriter.adds_tools:
            return await self.send(await self.without_stale_thinking(rewriter, turn.request))
        merger = StreamMerger(self.client.relay, rewriter.owns, self.wire, turn.answered)
        while True:
            request = await self.without_stale_thinking(rewriter, turn.request)
            reply = await self.send(request, "expand" if turn.answered else "turn", merger.relay)
            self.client.served = False  # The merger still holds the stream's ending.
            if reply.error is not None or not (left := self.requeries_left(turn)):
                break
            if not (again := await self.intervene(rewriter.follow_up, request, reply.message, turn.hidden)):
                break
            turn.request = again if left > 1 else self.wire.with_tool_choice(again, "none")
            turn.answered.append(reply.message)
        if reply.error is None:
            message = await self.intervene(rewriter.deliver, reply.message, turn.hidden, reply.relayed)
            if message is not reply.message:
                reply.message, reply.body = message, bytearray(encode(message))
        await merger.finish(reply)
        return reply

    async def without_stale_thinking(self, rewriter: Rewriter, request: Json) -> Json:
        known = self.catalog.find(request["model"])
        if known and not self.catalog.models[known].binds_thinking:
            return request
        return await self.intervene(rewriter.drop_stale_thinking, request)

    async def call(self, request: Json, purpose: str, relay: Relay | None) -> tuple[Call, Reply]:
        """One call upstream. It is logged before it leaves, and priced and logged again however it ends."""
        relay = relay or self.client.relay
        if self.asks_usage and (asking := self.wire.asking_usage(request)) is not request:
            request, relay = asking, without_usage(relay, self.wire)
        body, reply, recorded = encode(request), exchange.unanswered(self.wire), False
        call = Call(
            id=secrets.token_hex(8),
            trial=self.trial,
            attempt=self.attempt,
            thread=self.thread,
            purpose=purpose,
            started_at=datetime.now(UTC),
            requested_model=meter.label(self.original.get("model")) or "",
            sent_model=meter.label(request.get("model")) or "",
            effort=self.wire.effort(request),
            upper_usd=self.worst_case(request, body) * self.premium,
        )
        call, sent_at = await self.begin(call, request), monotonic()

        async def record() -> None:
            nonlocal call, recorded
            if not recorded:
                recorded = True
                call = self.price(call, request, reply, monotonic() - sent_at)
                await self.record(call, reply)

        async def pass_on(_: Reply, chunk: bytes) -> None:
            if reply.error is None and self.records_before_last_chunk:
                await record()
            await relay(reply, chunk)

        try:
            await self.post(request, body, reply, pass_on)
        finally:
            await record()
        return call, reply

    # The steps that a policy may change.

    async def intervene(self, step: Callable[..., T], *arguments: object) -> T:
        """Run an intervention's code, which may be slow, off the event loop."""
        return await asyncio.to_thread(step, *arguments)

    def requeries_left(self, turn: PendingTurn) -> float:
        return math.inf

    async def send(self, request: Json, purpose: str = "turn", relay: Relay | None = None) -> Reply:
        """The provider's reply to one request. A stream goes to `relay`, or else to the client."""
        return (await self.call(request, purpose, relay))[1]

    def price(self, call: Call, request: Json, reply: Reply, latency: float) -> Call:
        return meter.ended(call, request, reply, latency, self.catalog, self.premium)

    # The steps that a policy must supply.

    @abstractmethod
    def worst_case(self, request: Json, body: bytes) -> float:
        """The most dollars that a call can cost."""

    @abstractmethod
    async def begin(self, call: Call, request: Json) -> Call:
        """Log a call that is about to leave, and return it as it was logged."""

    @abstractmethod
    async def post(self, request: Json, body: bytes, reply: Reply, relay: Relay) -> None:
        """Make the HTTP exchange, which fills in `reply` as far as it gets."""

    @abstractmethod
    async def record(self, call: Call, reply: Reply) -> None:
        """Log a call that has ended."""
