"""Sending a request to the provider: logged before, priced after, and retried within bounds."""

import asyncio
import random
import secrets
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

import aiohttp

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.messages import effort_of, encode
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.provider import Provider, Route
from tarebench.core.records import Call
from tarebench.gateway import exchange, meter
from tarebench.gateway.exchange import Relay
from tarebench.gateway.ledger import Ledger
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session


@dataclass(frozen=True)
class Origin:
    """What a client's request said, beside its body."""

    path: str
    headers: Mapping[str, str]
    thread: str
    model: str


class Upstream:
    def __init__(
        self, http: aiohttp.ClientSession, provider: Provider, catalog: Catalog, ledger: Ledger
    ) -> None:
        self._http = http
        self._provider = provider
        self._catalog = catalog
        self._ledger = ledger
        self._asking = asyncio.Lock()
        self._served: dict[str, set[str]] = defaultdict(set)
        """The models that have answered for each model, and so may again."""

    async def ask(
        self, session: Session, origin: Origin, request: Json, purpose: str, relay: Relay | None
    ) -> Reply:
        """A whole reply, an error that the request itself caused, or a stream that broke in mid-relay."""
        model, route = self._route(session, request["model"])
        body = encode(request)
        for tries in range(self._provider.retries + 1):
            began, now = time.monotonic(), datetime.now(UTC)
            call = Call(
                id=secrets.token_hex(8),
                trial=session.trial,
                attempt=session.attempt,
                thread=origin.thread,
                purpose=purpose,
                started_at=now,
                requested_model=origin.model,
                sent_model=request["model"],
                effort=effort_of(request),
                upper_usd=max(
                    meter.worst_case(request, body, self._catalog.models[name], now.date())
                    for name in {model, *self._served[model]}
                ),
            )
            await self._begin(session, call)
            sent, reply = time.monotonic(), exchange.unanswered()
            try:
                await self._post(reply, route, origin, body, relay)
            finally:
                self._end(session, meter.ended(call, request, reply, time.monotonic() - sent, self._catalog))
            if reply.error is None:
                self._note_served(session, model, reply)
                return reply
            if ending := reply.stop:
                raise session.stop(ending, f"the provider answered {reply.describe()}")
            if not reply.passing or reply.relayed:
                return reply
            if reply.retry_after > self._provider.max_wait_s:
                raise session.stop(
                    Ending.USAGE_LIMIT, f"the provider asks for a wait of {reply.retry_after:.0f} s"
                )
            if tries == self._provider.retries or reply.headers.get("x-should-retry") == "false":
                break
            backoff = self._provider.backoff_s * min(2**tries, 32) * random.uniform(0.75, 1)
            await session.pause(max(reply.retry_after, backoff))
            session.excuse(time.monotonic() - began)
        raise session.stop(Ending.PROVIDER_OUTAGE, f"the provider kept failing ({reply.describe()})")

    async def ask_free(self, session: Session, origin: Origin, request: Json) -> Reply:
        """For counting tokens, which the provider does not bill."""
        reply = Reply()
        await self._post(reply, self._route(session, request["model"])[1], origin, encode(request), None)
        return reply

    def _route(self, session: Session, name: str) -> tuple[str, Route]:
        try:
            model = self._catalog.resolve(name)
            return model, self._provider.route(model, self._catalog)
        except InputError as error:
            raise session.stop(Ending.PROVIDER_REJECTED, str(error)) from None

    def _note_served(self, session: Session, model: str, reply: Reply) -> None:
        served = meter.label(reply.message.get("model")) or model
        if not (known := self._catalog.find(served)):
            raise session.stop(
                Ending.PROVIDER_REJECTED,
                f"the provider served {served!r}, which has no price. Add it to a file in conf/prices/",
            )
        self._served[model].add(known)

    async def _begin(self, session: Session, call: Call) -> None:
        since = time.monotonic()
        try:
            # One asks at a time, in order of arrival, since on a cluster each question is a round trip.
            async with self._asking:
                while True:
                    session.excuse((now := time.monotonic()) - since)
                    since = now
                    session.admit()
                    if (answer := self._ledger.begin(call)) != "wait":
                        break
                    await asyncio.sleep(0.05)
        except OSError as error:
            raise session.stop(Ending.INTERRUPTED, f"the log of calls cannot be written: {error}") from None
        if answer == "refuse":
            raise session.stop(
                Ending.BUDGET,
                f"the rest of budget_usd does not cover the next call's worst case, ${call.upper_usd:.2f}",
            )

    def _end(self, session: Session, call: Call) -> None:
        session.count(call)
        try:
            self._ledger.end(call)
        except OSError as error:
            raise session.stop(Ending.INTERRUPTED, f"the log of calls cannot be written: {error}") from None

    async def _post(
        self, reply: Reply, route: Route, origin: Origin, body: bytes, relay: Relay | None
    ) -> None:
        """Fill in `reply` as far as the exchange gets."""
        # The key goes in the header in which the client sent its token.
        bearer = "x-api-key" not in origin.headers
        key = {"authorization": f"Bearer {route.key}"} if bearer else {"x-api-key": route.key}
        headers = {name: value for name, value in origin.headers.items() if name != "authorization"} | key
        await exchange.post(self._http, route.url + origin.path, headers, body, reply, relay)
        if reply.status not in (None, 200):
            reply.body = reply.body.replace(route.key.encode(), b"[key]")
            if reply.received:
                reply.read_error()
