"""The pipeline's policy for trials: a cache tag, the real key, a budget, retries and a trace."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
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
from tarebench.core.spellings import billed
from tarebench.gateway import exchange, meter
from tarebench.gateway.admission import Admission, ClientLeft
from tarebench.gateway.exchange import Relay
from tarebench.gateway.history import NumberedRequest
from tarebench.gateway.pipeline import PendingTurn, Pipeline
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session
from tarebench.gateway.stalls import cut_off_if_stalled
from tarebench.network.headers import CHANGED_HEADER, SENT_HEADER, THREAD_HEADER, has_left, onward
from tarebench.providers.base import Provider, Route, Unreachable
from tarebench.wire import encode

T = TypeVar("T")

_NAMES_WORKSPACE = re.compile(r"workspace[-_ ]id", re.IGNORECASE)


def _redacted(value: object, route: Route, sent: dict[str, str]) -> object:
    if not isinstance(value, str):
        return value
    return route.redact(bytearray(value.encode(errors="replace")), sent).decode(errors="replace")


@dataclass
class Upstream:
    """What all of a gateway's trials share: the way to the provider, and what it has answered so far."""

    http: aiohttp.ClientSession
    provider: Provider
    admission: Admission
    reached: set[str] = field(default_factory=set)
    """The addresses that have answered. At any other, a failed connection is likely a mistake."""
    served: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The models that have answered for each model, and so may again."""


@dataclass
class TrialPolicy(Pipeline):
    """One request of a trial. Any step raises Stopped if the trial has ended."""

    session: Session
    upstream: Upstream
    _sent_id: int | None = None
    """The id in the trace of the agent's request."""
    # These describe the request that is being sent, and its latest try.
    _model: str = field(init=False)
    _route: Route = field(init=False)
    _numbered: NumberedRequest = field(init=False)
    _sent_at: float = field(init=False)
    _held_when_sent_s: float = field(init=False)

    async def serve(self) -> Reply:
        """A whole reply, an error that the request itself caused, or a stream that broke in mid-relay."""
        await self.arrive()
        watch = self.session.extensions
        if watch.waiting and (problem := await self.intervene(watch.problem, self.wire, self.original)):
            # Scored, the trial would pass for one in which the model chose not to use it.
            raise self.session.stop(Ending.ENGINE_FAULT, problem)
        rewriter, history = self.session.rewriter, self.session.history
        rewriter.wire = self.wire
        if not rewriter.active:
            return await self.send(self.original)
        turn = history.resume(self.thread, self.original)
        turn = turn or PendingTurn(await self.intervene(rewriter.rewrite, self.original))
        try:
            reply = await self.answer(rewriter, turn)
        except ClientLeft:
            history.suspend(self.thread, self.original, turn)
            raise
        if reply.error is not None:
            history.suspend(self.thread, self.original, turn)
        return reply

    async def arrive(self) -> None:
        """The step before any intervention sees the request."""
        self._trace_request()

    def tag(self) -> str:
        return self.session.tag

    async def send_unbilled(self) -> Reply:
        """The reply to a request that the provider does not bill, such as a count of tokens."""
        self._choose_route(self.original)
        reply = exchange.unanswered(self.wire)
        await self.post(self.original, encode(self.original), reply, None)
        reply.body = bytearray(self.upstream.provider.token_count(bytes(reply.body)))
        return reply

    async def intervene(self, step: Callable[..., T], *arguments: object) -> T:
        try:
            return await super().intervene(step, *arguments)
        except Exception as error:
            raise self.session.stop(Ending.TOOL_CRASH, f"an intervention raised {error!r}") from None

    async def send(self, request: Json, purpose: str = "turn", relay: Relay | None = None) -> Reply:
        session, request = self.session, self.wire.tagged(request, self.tag())
        self._choose_route(request)
        self._numbered = numbered = session.history.begin(self.thread, request, session.held_s())
        try:
            while True:
                await session.pause(numbered.not_before - monotonic(), self._client_left)
                call, reply = await self.call(request, purpose, relay)
                if reply.error is None:
                    self._note_answer(call, reply)
                    return reply
                if not self._plan_retry(call, reply):
                    session.history.unanswered(numbered)
                    return reply
        except ClientLeft:
            session.history.unanswered(numbered)
            raise

    def worst_case(self, request: Json, body: bytes) -> float:
        names, today = {self._model, *self.upstream.served[self._model]}, datetime.now(UTC).date()
        try:
            return max(self.wire.worst_case(request, body, self.catalog.models[n], today) for n in names)
        except InputError as error:
            raise self.session.stop(Ending.PROVIDER_REJECTED, str(error)) from None

    async def begin(self, call: Call, request: Json) -> Call:
        session, history, numbered = self.session, self.session.history, self._numbered
        call = call.model_copy(update={"request": numbered.number})

        def with_wait() -> Call:
            nonlocal call
            if waited_s := history.waited_s(numbered, session.held_s()):
                kept = call.prefix_kept if call.waited_s else history.prefix_kept(numbered, self.wire)
                update = {"started_at": datetime.now(UTC), "waited_s": waited_s, "prefix_kept": kept}
                call = call.model_copy(update=update)
            return call

        await self.upstream.admission.begin(session, with_wait, self._client_left)
        if session.trace and not call.warming:
            session.trace.upstream(call.id, self._sent_id, self.thread, request, self.wire)
        self._sent_at, self._held_when_sent_s = monotonic(), session.held_s()
        return call

    async def post(self, request: Json, body: bytes, reply: Reply, relay: Relay | None) -> None:
        provider, http, route = self.upstream.provider, self.client.http, self._route
        headers = onward(http.headers, THREAD_HEADER, CHANGED_HEADER, SENT_HEADER)
        prepare = partial(provider.prepare, route, self.wire, http.path_qs, headers, body)
        try:
            url, headers, body = await asyncio.to_thread(prepare) if provider.prepare_blocks else prepare()
        except InputError as error:
            reply.error = {"type": "unreachable", "message": str(error)}
            if isinstance(error, Unreachable):
                return
            raise self.session.stop(Ending.PROVIDER_REJECTED, str(error)) from None
        posting = exchange.post(self.upstream.http, url, headers, body, reply, relay, provider.unframe)
        streamed = bool(relay and request.get("stream"))
        await cut_off_if_stalled(posting, reply, self.session, provider.timeout_s, streamed=streamed)
        if reply.status not in (None, 200):
            reply.body = route.redact(reply.body, headers)
            if reply.received:
                reply.read_error()
            reply.restate(provider.read_error)
            if reply.restated and (said := reply.error):
                reply.body = bytearray(encode(self.wire.error_body(said["type"], said["message"])))
        elif reply.error is not None and reply.own_error:  # An error under a 200 may quote the key too.
            reply.body = route.redact(reply.body, headers)
            reply.error = {name: _redacted(value, route, headers) for name, value in reply.error.items()}

    async def record(self, call: Call, reply: Reply) -> None:
        if reply.error is not None and reply.retryable:
            self.session.waited(self._sent_at)
        if reply.status:
            self.upstream.reached.add(self._route.url)
        if (trace := self.session.trace) and not call.warming:
            trace.reply(call.id, reply.message or None, None if reply.error is None else reply.describe())
        self.upstream.admission.end(self.session, call)

    def _client_left(self) -> bool:
        return has_left(self.client.http)

    @property
    def _from_proxy(self) -> bool:
        """Whether a third-party proxy made or changed the request."""
        return CHANGED_HEADER in self.client.http.headers

    def _trace_request(self) -> None:
        """What an agent sent to a proxy is in the trace already, and a proxy's own call is no agent's."""
        if re.fullmatch("[0-9]{1,12}", named := self.client.http.headers.get(SENT_HEADER, "")):
            self._sent_id = int(named)
        elif self.session.trace and not self._from_proxy:
            self._sent_id = self.session.trace.sent(self.thread, self.original, self.wire)

    def _choose_route(self, request: Json) -> None:
        try:
            self._model = self.catalog.resolve(request["model"])
            self._route = self.upstream.provider.route(self._model, self.catalog)
            self.premium = self.upstream.provider.premium(self._model, self.catalog)
        except InputError as error:
            raise self.session.stop(Ending.PROVIDER_REJECTED, str(error)) from None

    def _note_answer(self, call: Call, reply: Reply) -> None:
        self.session.history.answered(self._numbered, self._held_when_sent_s)
        self.session.broken.pop(self.thread, None)
        self.session.extensions.note(self.wire, reply.message)
        served = billed(meter.label(reply.message.get("model")) or self._model, self._model)
        if len(call.charges) == 1:
            served = call.charges[0].model  # This also names a service tier that has no price.
        if not (known := self.catalog.find(served)):
            why = f"which has no price. {self.catalog.how_to_price(served)}"
            if Catalog.load().find(served):
                why = f"and not {self._model}. If that will do, resume: the run then stores its price too"
            raise self.session.stop(Ending.PROVIDER_REJECTED, f"the provider served {served!r}, {why}")
        self.upstream.served[self._model].add(known)

    def _plan_retry(self, call: Call, reply: Reply) -> bool:
        """Count a failed call, set when the next try is due, and return whether the gateway makes it."""
        session, provider, failures = self.session, self.upstream.provider, self._numbered.failures
        self._stop_if_permanent(reply)
        if not reply.retryable:
            return False
        # A 429 that names no wait counts against retries that the user has set.
        if (
            reply.error_status == 429
            and not reply.relayed
            and (reply.retry_after > 0 or not provider.retries_given)
        ):
            if not self.upstream.admission.refused(session, call, failures.limited(reply, provider)):
                raise session.stop(
                    Ending.USAGE_LIMIT,
                    f"waiting did not lift the provider's rate limit ({reply.describe()}). Either other work "
                    "uses it up, or one request is larger than it allows. Resume later, or have it raised",
                )
            return True
        cheap = call.cost_usd == 0 and self._route.url in self.upstream.reached
        wait = failures.failed(reply, provider, cheap=cheap)
        self._numbered.not_before = monotonic() + (wait or 0)
        if reply.relayed:
            session.broken[self.thread] = session.broken.get(self.thread, 0) + 1
        if wait is None or (reply.relayed and session.broken[self.thread] > provider.costly_retries):
            session.stop(Ending.PROVIDER_OUTAGE, f"the provider kept failing ({reply.describe()})")
        return not reply.relayed

    def _stop_if_permanent(self, reply: Reply) -> None:
        """End the run on an error that will meet every request until the user does something."""
        # A proxy may call a model that the key cannot use, and carry on without it.
        if self._from_proxy and reply.status in (403, 404) and not self.upstream.served[self._model]:
            return
        said = f"the provider answered {reply.describe()}"
        if ending := reply.stop:
            raise self.session.stop(ending, said)
        if reply.status == 400 and not self._from_proxy and _NAMES_WORKSPACE.search(said):
            raise self.session.stop(
                Ending.PROVIDER_REJECTED,
                f"{said.rstrip('.')}. Set provider.workspace_id to the id of the workspace that is to pay",
            )
        if reply.retryable and reply.retry_after > self.upstream.provider.max_wait_s:
            raise self.session.stop(
                Ending.USAGE_LIMIT, f"the provider asks for a wait of {reply.retry_after:.0f} s"
            )
