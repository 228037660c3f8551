"""The pipeline's policy for a coupled arm: the control's replies until the fork, and live calls after it."""

import asyncio
from dataclasses import dataclass, field

from tarebench.core.clock import monotonic
from tarebench.core.models import Json
from tarebench.core.records import WARM, Call
from tarebench.gateway.coupling import cache
from tarebench.gateway.coupling.alignment import new_cache_key, same_prompt
from tarebench.gateway.coupling.cache import Prompt, Reads
from tarebench.gateway.coupling.follower import Follower
from tarebench.gateway.coupling.recording import Answer, Turn
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Stopped
from tarebench.gateway.stream_merger import without_usage
from tarebench.gateway.trial_policy import TrialPolicy
from tarebench.wire import encode


@dataclass(kw_only=True)
class FollowerPolicy(TrialPolicy):
    """One request of a coupled arm."""

    follower: Follower
    _turn: Turn | None = None
    _tag: str = ""
    _warming: bool = False
    _prompt: Prompt = field(init=False)
    _reads: Reads = field(init=False)

    async def arrive(self) -> None:
        # The interventions read the control's tool outputs, so a timing cannot decide whether they act.
        self._turn, self.original = self.follower.match(self.original, self.wire)
        await super().arrive()

    def tag(self) -> str:
        return self._tag

    async def send(self, request: Json, purpose: str = "turn", relay: Relay | None = None) -> Reply:
        follower = self.follower
        answer = follower.next_answer(self._turn)
        tagged = self.wire.tagged(request, follower.control_tag)
        if follower.sharing and answer and self._repeats(tagged, answer):
            # A fork meanwhile does not take the answer away, or slow replies would be sampled twice.
            await follower.wait_for(answer)
            return await self._share(request, tagged, answer, relay or self.client.relay)
        await follower.fork(self._turn)
        self._turn = None
        self.session.admit()
        await self._warm(request, answer)
        reply = await super().send(request, purpose, relay)
        if reply.error is None:
            follower.note_live(reply.message)
        if reply.error is None and self._tag == follower.control_tag:
            follower.bound |= self._thinking(reply.message)
        return reply

    async def post(self, request: Json, body: bytes, reply: Reply, relay: Relay | None) -> None:
        await super().post(request, body, reply, None if self._warming else relay)

    def price(self, call: Call, request: Json, reply: Reply, latency: float) -> Call:
        call = super().price(call, request, reply, latency)
        if self._warming or reply.free:
            return call
        if self._tag == self.follower.control_tag:
            call = cache.as_alone(call, self._reads, self.catalog)
        self._reads.most_tokens = None  # The next try may read what this one wrote.
        self._prompt.usage = call.charges[0].usage if call.charges else None
        return call

    def _repeats(self, tagged: Json, answer: Answer) -> bool:
        assert self._turn
        key = new_cache_key(self._turn.sent.request, answer.request)
        return same_prompt(tagged, answer.request, self.wire) and new_cache_key(self.original, tagged) == key

    async def _share(self, request: Json, tagged: Json, answer: Answer, relay: Relay) -> Reply:
        session, follower, wire = self.session, self.follower, self.wire
        if session.ending:
            raise Stopped
        assert self._turn
        numbered = session.history.begin(self.thread, tagged, session.held_s())
        *failed, call = follower.take(self._turn, answer, self.thread, numbered.number)
        if trace := session.trace:
            for each in (*failed, call):
                trace.upstream(each.id, self._sent_id, self.thread, tagged, wire)
                trace.reply(each.id, answer.message if each.answered else None, each.error)
        streamed = bool(request.get("stream")) and call.answered
        headers = {"content-type": "text/event-stream" if streamed else "application/json"}
        reply = Reply(call.status, headers, headers, received=True, wire=wire)
        if answer.refusal is not None:
            reply.body += answer.refusal.encode()
            reply.read_error()
            return reply
        assert answer.message is not None
        reply.message = answer.message
        session.history.answered(numbered, session.held_s())
        session.extensions.note(wire, reply.message)
        at = session.limits.seconds - answer.seconds_left - (call.latency_s or 0)
        follower.prompts.append(Prompt(request, wire, at, call.charges[0].usage if call.charges else None))
        if (model := self.catalog.find(request["model"])) and self.catalog.models[model].binds_thinking:
            follower.bound |= self._thinking(reply.message)
        reply.body += b"".join(wire.events(reply.message)) if streamed else encode(reply.message)
        if streamed:
            reply.relayed = True
            asked = wire.asking_usage(request) is request
            await (relay if asked else without_usage(relay, wire))(reply, bytes(reply.body))
        return reply

    async def _warm(self, request: Json, replaced: Answer | None) -> None:
        """Choose the request's tag, and put in the cache what it would have found there alone.

        A tag of its own keeps the arm from reading what the control or another arm wrote after the fork.
        Thinking that is bound to its history rules that out, so there `price` corrects such a read.
        """
        follower = self.follower
        self._prompt = prompt = Prompt(request, self.wire, follower.elapsed_s)
        control = None
        # A wait for the provider may have cost the control its cache, and the arm has not had that wait.
        if replaced and (last := replaced.calls[-1]).charges and not last.waited_s:
            control = Prompt(replaced.request, self.wire, usage=last.charges[0].usage)
        async with follower.lock:
            began = monotonic()
            bound = any(piece.name in follower.bound for piece in prompt.pieces() if piece.kind == "thinking")
            self._tag = follower.control_tag if bound else follower.own_tag
            self._reads = await asyncio.to_thread(
                cache.reads, prompt, self._tag, follower.prompts[:], control
            )
            self.session.extend_deadline(monotonic() - began)
            self._warming = True
            for earlier in self._reads.to_warm:
                began, held_s = monotonic(), self.session.held_s()
                earlier.tags.add(self._tag)
                await super().send(self.wire.warming(earlier.request), WARM)
                self.session.extend_deadline(max(0, monotonic() - began - self.session.held_s() + held_s))
            self._warming = False
            prompt.tags.add(self._tag)
            follower.prompts.append(prompt)

    def _thinking(self, message: Json) -> set[str]:
        turns, name = self.wire.exchange(message, []), self.wire.list_fields[-1]
        return {
            each.name for turn in turns for each in self.wire.pieces(name, turn) if each.kind == "thinking"
        }
