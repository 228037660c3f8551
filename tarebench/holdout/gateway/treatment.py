"""The treated arm's request interventions, which are left out whenever they fail."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import unanswered
from tarebench.gateway.pipeline import PendingTurn
from tarebench.gateway.replies import Reply
from tarebench.gateway.rewriter import Rewriter
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.live_policy import LivePolicy, LiveUpstream
from tarebench.holdout.store import SessionAssignment
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.wire import Wire, encode

MAX_SESSIONS = 64
MAX_REQUESTS = 2000
MAX_IDLE_S = 12 * 3600
"""Past any of these a session's state is dropped, as it is by a restart."""


@dataclass
class _State:
    interventions: list[RequestIntervention]
    rewriter: Rewriter
    requests: int = 0
    actions: int = 0
    """Those that are on record."""
    given_up: bool = False
    used: float = field(default_factory=time.monotonic)

    def rewrite(self, request: Json) -> Json:
        if not self.interventions:
            return request
        # They get a copy, and their result is checked, since the original must survive their mistakes.
        parse = self.rewriter.wire.parse
        return parse(encode(self.rewriter.rewrite(parse(encode(request)))))


class Treatment:
    """The sender of treated sessions' requests, which keeps each session's interventions."""

    def __init__(self, specs: Sequence[Spec], upstream: LiveUpstream) -> None:
        self._specs, self._upstream, self._recorder = specs, upstream, upstream.recorder
        self._states: dict[tuple[str, str], _State] = {}

    async def send(
        self, session: SessionAssignment, incoming: ClientRequest, client: Client, *, bypass: bool = False
    ) -> Reply:
        """`bypass` means that the request would have come through the arm's proxy, had that not failed."""
        pipeline, request = LivePolicy(self._upstream, session, incoming, client), incoming.request
        if not request:
            return await pipeline.send(request)
        state = await self._state(session, incoming.wire)
        state.rewriter.diverged |= bypass
        if state.given_up:
            return await _untreated(pipeline, state.rewriter)
        try:
            rewritten = await pipeline.intervene(state.rewrite, request)
            actions = sum(intervention.actions for intervention in state.interventions)
            if new := actions - state.actions:
                state.actions = actions
                await self._recorder.note(session, actions=new)
            reply = await pipeline.answer(state.rewriter, PendingTurn(rewritten))
        except Exception as error:
            # Its message may quote the prompt.
            self._recorder.say_once(
                f"An intervention raised {type(error).__name__}. Work goes on without it."
            )
            if client.stream is not None:
                return unanswered(incoming.wire)  # The stream is cut, and the client asks again.
            return await _untreated(pipeline, state.rewriter)
        if reply.status == 400 and client.stream is None and rewritten != request:
            reply = await _untreated(pipeline, state.rewriter)
            if reply.error is None:
                state.given_up = True
                self._recorder.say_once(
                    "The provider refused a rewritten request. Its session goes on unchanged."
                )
        return reply

    async def _state(self, session: SessionAssignment, wire: Wire) -> _State:
        now, state = time.monotonic(), self._states.get((session.key, wire.name))
        if not state or state.requests >= MAX_REQUESTS:
            built = [i for i in map(INTERVENTIONS.build, self._specs) if isinstance(i, RequestIntervention)]
            state = self._states[session.key, wire.name] = _State(built, Rewriter(built, wire, lenient=True))
            # What was hidden or cut before is forgotten, so thinking from then cannot be trusted.
            state.rewriter.diverged = True
            if session.treatment == self._recorder.treatment and not await self._recorder.was_changed(
                session
            ):
                state.rewriter.diverged = False
        state.requests, state.used = state.requests + 1, now
        newest = sorted(self._states.items(), key=lambda pair: -pair[1].used)[:MAX_SESSIONS]
        self._states = {key: kept for key, kept in newest if now - kept.used < MAX_IDLE_S}
        return state


async def _untreated(pipeline: LivePolicy, rewriter: Rewriter) -> Reply:
    """The reply to the request as it came, less any thinking that is bound to a rewritten history."""
    rewriter.diverged = True
    return await pipeline.send(await pipeline.without_stale_thinking(rewriter, pipeline.original))
