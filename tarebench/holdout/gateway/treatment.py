"""The treated arm's request interventions, which give way whenever they fail."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.gateway.exchange import unanswered
from tarebench.gateway.replies import Reply
from tarebench.gateway.rewriter import Rewriter
from tarebench.gateway.stream_merger import StreamMerger
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.metered import Metered
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.gateway.transport import Client
from tarebench.holdout.store import SessionAssignment
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.wire import encode
from tarebench.wire.anthropic.messages import parse_request

MAX_SESSIONS = 64
MAX_REQUESTS = 2000
MAX_IDLE_S = 12 * 3600
"""Past any of these a session's state is dropped, which is to it as a restart."""
MAX_REQUERIES = 8


@dataclass
class _State:
    interventions: list[RequestIntervention]
    rewriter: Rewriter
    requests: int = 0
    actions: int = 0
    """Those that are on record."""
    given_up: bool = False
    used: float = field(default_factory=time.monotonic)


class Treatment:
    def __init__(
        self, specs: Sequence[Spec], metered: Metered, catalog: Catalog, book: SessionRecorder
    ) -> None:
        self._specs, self._metered, self._catalog, self._book = specs, metered, catalog, book
        self._states: dict[str, _State] = {}

    async def send(
        self, session: SessionAssignment, ask: ClientRequest, client: Client, *, bypass: bool = False
    ) -> Reply:
        """`bypass`: the ask would have come through the arm's proxy, had that not failed."""
        if not ask.request:
            return await self._metered.send(session, ask, client.relay)
        state = await self._state(session)
        state.rewriter.diverged |= bypass
        if state.given_up:
            return await self._untreated(session, ask, client, state)
        try:
            rewritten = await asyncio.to_thread(self._rewrite, state, ask.request)
            actions = sum(intervention.actions for intervention in state.interventions)
            if new := actions - state.actions:
                state.actions = actions
                await self._book.note(session, actions=new)
            reply = await self._converse(session, ask, client, state.rewriter, rewritten)
        except Exception as error:
            # Its message may quote the prompt.
            self._book.say_once(f"An intervention raised {type(error).__name__}. Work goes on without it.")
            if client.stream is not None:
                return unanswered()  # The stream is cut, and the client asks again.
            return await self._untreated(session, ask, client, state)
        if reply.status == 400 and client.stream is None and rewritten != ask.request:
            reply = await self._untreated(session, ask, client, state)
            if reply.error is None:
                state.given_up = True
                self._book.say_once(
                    "The provider refused a rewritten request. Its session goes on unchanged."
                )
        return reply

    def _rewrite(self, state: _State, request: Json) -> Json:
        # Each gets a copy, and is checked, since the original must survive an intervention's mistakes.
        if state.interventions:
            request = parse_request(encode(state.rewriter.rewrite(parse_request(encode(request)))))
        return self._rebound(state.rewriter, request)

    def _rebound(self, rewriter: Rewriter, request: Json) -> Json:
        known = self._catalog.find(request["model"])
        binds = not known or self._catalog.models[known].binds_thinking
        return rewriter.rebind(request) if binds else request

    async def _untreated(
        self, session: SessionAssignment, ask: ClientRequest, client: Client, state: _State
    ) -> Reply:
        """The request as it came, less any thinking that is bound to a rewritten history."""
        state.rewriter.diverged = True
        request = await asyncio.to_thread(self._rebound, state.rewriter, ask.request)
        return await self._metered.send(session, ask, client.relay, request)

    async def _converse(
        self,
        session: SessionAssignment,
        ask: ClientRequest,
        client: Client,
        rewriter: Rewriter,
        request: Json,
    ) -> Reply:
        if not rewriter.adds_tools:
            return await self._metered.send(session, ask, client.relay, request)
        splice, hidden = StreamMerger(client.relay, rewriter.owns), list[Json]()
        reply = await self._metered.send(session, ask, splice.relay, request)
        for left in reversed(range(MAX_REQUERIES)):
            if reply.error is not None or client.left:
                break
            if not (again := await asyncio.to_thread(rewriter.follow_up, request, reply.message, hidden)):
                break
            request = self._rebound(rewriter, again if left else {**again, "tool_choice": {"type": "none"}})
            reply = await self._metered.send(session, ask, splice.relay, request, "expand")
        if reply.error is None:
            message = await asyncio.to_thread(rewriter.deliver, reply.message, hidden, joined=reply.relayed)
            if message is not reply.message:
                reply.message, reply.body = message, bytearray(encode(message))
        await splice.finish(reply)
        return reply

    async def _state(self, session: SessionAssignment) -> _State:
        now, state = time.monotonic(), self._states.get(session.key)
        if not state or state.requests >= MAX_REQUESTS:
            built = [i for i in map(INTERVENTIONS.build, self._specs) if isinstance(i, RequestIntervention)]
            state = self._states[session.key] = _State(built, Rewriter(built, lenient=True))
            # What was hidden or cut before is forgotten, so thinking from then cannot be trusted.
            state.rewriter.diverged = True
            if session.treatment == self._book.treatment and not await self._book.was_changed(session):
                state.rewriter.diverged = False
        state.requests, state.used = state.requests + 1, now
        newest = sorted(self._states.items(), key=lambda pair: -pair[1].used)[:MAX_SESSIONS]
        self._states = {key: kept for key, kept in newest if now - kept.used < MAX_IDLE_S}
        return state
