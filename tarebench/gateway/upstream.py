"""Sending a request to the provider: logged before, priced after, and retried within bounds."""

import asyncio
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TypeVar

import aiohttp

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Call
from tarebench.gateway import exchange, meter
from tarebench.gateway.exchange import Relay
from tarebench.gateway.history import Request
from tarebench.gateway.ledger import Ledger
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session
from tarebench.gateway.stalls import watched
from tarebench.providers.base import Provider, Route
from tarebench.wire import DEFAULT_WIRE, encode
from tarebench.wire.anthropic.messages import effort_of

T = TypeVar("T")

# An answer from the ledger that takes this long is a wait, and no mere round trip.
_SLOW_LEDGER_S = 0.5
_NAMES_WORKSPACE = re.compile(r"workspace[-_ ]id", re.IGNORECASE)


class ClientLeft(Exception):
    """Nobody waits for the answer any more, so the request is not sent."""


@dataclass(frozen=True)
class Origin:
    """What a client's request said, beside its body."""

    path: str
    headers: Mapping[str, str]
    thread: str
    model: str
    changed: bool
    """A proxy made or changed it."""
    left: Callable[[], bool]
    """Whether the client has closed its connection."""


class Upstream:
    def __init__(
        self,
        http: aiohttp.ClientSession,
        provider: Provider,
        catalog: Catalog,
        ledger: Ledger,
        all_waited: Callable[[float], None],
    ) -> None:
        self._all_waited = all_waited
        self._reached: set[str] = set()
        """The addresses that have answered. At any other, a failed connection is likely a mistake."""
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
        asked = session.history.begin(origin.thread, request, session.held_s())
        try:
            reply = await self._try_until_answered(session, origin, request, asked, purpose, relay)
        except ClientLeft:
            session.history.unanswered(asked)
            raise
        if reply.error is not None:
            session.history.unanswered(asked)
        return reply

    async def _try_until_answered(
        self,
        session: Session,
        origin: Origin,
        request: Json,
        asked: Request,
        purpose: str,
        relay: Relay | None,
    ) -> Reply:
        model, route = self._route(session, request["model"])
        body, streamed = encode(request), bool(request.get("stream"))
        while True:
            await session.pause(asked.not_before - monotonic(), origin.left)
            now = datetime.now(UTC)
            call = Call(
                id=secrets.token_hex(8),
                trial=session.trial,
                attempt=session.attempt,
                thread=origin.thread,
                purpose=purpose,
                request=asked.number,
                started_at=now,
                requested_model=origin.model,
                sent_model=request["model"],
                effort=effort_of(request),
                upper_usd=max(
                    DEFAULT_WIRE.worst_case(request, body, self._catalog.models[name], now.date())
                    for name in {model, *self._served[model]}
                ),
            )
            call = await self._begin(session, origin, asked, call)
            held_s, sent, reply = session.held_s(), monotonic(), exchange.unanswered()
            try:
                posting = self._post(reply, route, origin, body, relay)
                await watched(posting, reply, session, self._provider.timeout_s, streamed=streamed)
            finally:
                call = meter.ended(call, request, reply, monotonic() - sent, self._catalog)
                if reply.error is not None and reply.passing:
                    session.waited(sent)
                self._end(session, call)
            if reply.status:
                self._reached.add(route.url)
            if reply.error is None:
                session.history.answered(asked, held_s)
                self._note_served(session, model, reply)
                return reply
            self._stop_if_lasting(session, origin, model, reply)
            if not reply.passing:
                return reply
            # A 429 that names no wait counts against retries that the user has set.
            if reply.status == 429 and (reply.retry_after > 0 or not self._provider.retries_given):
                self._slow_down(session, asked, call, reply)
                continue
            cheap = call.cost_usd == 0 and route.url in self._reached
            wait = asked.failures.failed(reply, self._provider, cheap=cheap)
            asked.not_before = monotonic() + (wait or 0)
            if wait is None:
                session.stop(Ending.PROVIDER_OUTAGE, f"the provider kept failing ({reply.describe()})")
            if reply.relayed:
                return reply

    def _stop_if_lasting(self, session: Session, origin: Origin, model: str, reply: Reply) -> None:
        """End the run on an error that will meet every request until the user does something."""
        # A proxy may call a model that the key cannot use, and carry on without it.
        if origin.changed and reply.status in (403, 404) and not self._served[model]:
            return
        said = f"the provider answered {reply.describe()}"
        if ending := reply.stop:
            raise session.stop(ending, said)
        if reply.status == 400 and not origin.changed and _NAMES_WORKSPACE.search(said):
            raise session.stop(
                Ending.PROVIDER_REJECTED,
                f"{said.rstrip('.')}. Set provider.workspace_id to the id of the workspace that is to pay",
            )
        if reply.passing and reply.retry_after > self._provider.max_wait_s:
            raise session.stop(
                Ending.USAGE_LIMIT, f"the provider asks for a wait of {reply.retry_after:.0f} s"
            )

    def _slow_down(self, session: Session, asked: Request, call: Call, reply: Reply) -> None:
        wait = asked.failures.limited(reply, self._provider)
        if not self._tell_ledger(session, lambda: self._ledger.refused(call, wait)):
            raise session.stop(
                Ending.USAGE_LIMIT,
                f"waiting did not lift the provider's rate limit ({reply.describe()}). Either other work "
                "uses it up, or one request is larger than it allows. Resume later, or have it raised",
            )

    async def ask_free(self, session: Session, origin: Origin, request: Json) -> Reply:
        """For counting tokens, which the provider does not bill."""
        reply, route = exchange.unanswered(), self._route(session, request["model"])[1]
        posting = self._post(reply, route, origin, encode(request), None)
        await watched(posting, reply, session, self._provider.timeout_s, streamed=False)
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

    async def _begin(self, session: Session, origin: Origin, asked: Request, call: Call) -> Call:
        """Wait until the rate limit and the budget let `call` go. It is returned as it was logged."""
        began = monotonic()
        while True:
            since = monotonic()
            # One asks at a time, in order of arrival, since on a cluster each question is a round trip.
            async with self._asking:
                while True:
                    if monotonic() - since > _SLOW_LEDGER_S:
                        session.waited(since)
                    session.admit()
                    if origin.left():
                        raise ClientLeft
                    call = _as_of_now(call, session, asked)
                    if (answer := self._tell_ledger(session, partial(self._ledger.begin, call))) != "wait":
                        break
                    await asyncio.sleep(0.05)
                    session.waited(since)
                    since = monotonic()
            if answer == "send":
                return call
            if answer == "refuse":
                raise session.stop(
                    Ending.BUDGET,
                    "the rest of budget_usd does not cover the next call's worst case, "
                    f"${call.upper_usd:.2f}",
                )
            session.waited(since)
            await session.pause(min(0.02 + (since - began) / 20, 0.5), origin.left)

    def _end(self, session: Session, call: Call) -> None:
        session.count(call)
        self._tell_ledger(session, lambda: self._ledger.end(call))

    def _tell_ledger(self, session: Session, tell: Callable[[], T]) -> T:
        since = monotonic()
        try:
            return tell()
        except OSError as error:
            raise session.stop(Ending.INTERRUPTED, f"the log of calls cannot be written: {error}") from None
        finally:
            # On a cluster the ledger is the driver's. While that is paused, no trial here is served.
            if monotonic() - since > _SLOW_LEDGER_S:
                self._all_waited(since)

    async def _post(
        self, reply: Reply, route: Route, origin: Origin, body: bytes, relay: Relay | None
    ) -> None:
        """Fill in `reply` as far as the exchange gets."""
        url, headers, body = self._provider.prepare(route, reply.wire, origin.path, origin.headers, body)
        await exchange.post(self._http, url, headers, body, reply, relay)
        if reply.status not in (None, 200):
            reply.body = route.redact(reply.body)
            if reply.received:
                reply.read_error()


def _as_of_now(call: Call, session: Session, asked: Request) -> Call:
    """`call`, with what its thread has waited."""
    if not (waited_s := session.history.waited_s(asked, session.held_s())):
        return call
    kept = call.prefix_kept if call.waited_s else session.history.prefix_kept(asked)
    return call.model_copy(
        update={"started_at": datetime.now(UTC), "waited_s": waited_s, "prefix_kept": kept}
    )
