"""How far one attempt of a coupled arm has followed its control, and whether it may go on from there."""

import asyncio
import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.core.records import Call, Coupling, Outcome, Spawn
from tarebench.gateway.coupling import alignment
from tarebench.gateway.coupling.cache import Prompt
from tarebench.gateway.coupling.leader import Workspace
from tarebench.gateway.coupling.recording import Answer, Recording, Turn
from tarebench.gateway.session import Session
from tarebench.wire import WIRES_BY_NAME, Wire
from tarebench.wire.tags import renewed

_LIMITS = (Ending.STEP_LIMIT, Ending.COST_LIMIT, Ending.TIME_LIMIT)
_PATIENCE_S = 10


class Follower:
    """Until it forks or ends, nothing is paid for or logged, so the attempt can be dropped without a trace.

    `keep` is then given the rows of the shared calls.
    """

    def __init__(
        self,
        control: Outcome,
        recording: Recording,
        session: Session,
        spawns: Sequence[Spawn],
        workspace: Workspace,
        keep: Callable[[list[Call]], None],
    ) -> None:
        self.sharing = True
        self.state_differs = False
        self.skipped_s = 0.0
        """How much longer the shared calls took in the control."""
        self.control_tag = recording.tag
        self.own_tag = renewed(recording.tag)
        self.bound: set[str] = set()
        """The thinking blocks that are valid only after the control's tag."""
        self.prompts: list[Prompt] = []
        self.lock = asyncio.Lock()
        """Held during the fork, and while the cache is warmed."""
        self._control, self._recording, self._session = control, recording, session
        self._spawns, self._workspace, self._keep = spawns, workspace, keep
        self._open = {turn: list(turn.answers) for turn in recording.turns}
        """The answers that have not been given yet."""
        self._begun: set[Turn] = set()
        self._texts: dict[tuple[Hashable, str], str] = {}
        self._results: dict[str, set[Hashable]] = defaultdict(set)
        self._rows: list[Call] = []
        self._kept = False
        self._shared = self._missing_paths = 0
        self._seconds_left = session.limits.seconds
        self._slack_s = 0.0
        self._began = monotonic()
        for turn in recording.turns:
            for result in WIRES_BY_NAME[turn.sent.wire].results(turn.sent.request):
                if not result.seen:
                    self._results[result.id].add(alignment.result_of(result.native))

    @property
    def elapsed_s(self) -> float:
        """The trial's clock, on which each shared call takes as long as it did in the control."""
        return self._session.limits.seconds - self._session.seconds_left() + self._slack_s

    def match(self, request: Json, wire: Wire) -> tuple[Turn | None, Json]:
        """The control's turn that `request` repeats, if any, and `request` with the texts that the model saw.

        Turns are told by their content, since subagents get other ids and may come in another order.
        """
        turn = None
        if self.sharing:
            for result in wire.results(request):
                known = None if result.seen else self._results.get(result.id)
                if known and alignment.result_of(result.native) not in known:
                    raise self._drop()
            turn = None if self._rerouted() else self._find(request, wire)
        if turn:
            theirs = turn.sent.request
            return turn, request | {name: theirs[name] for name in wire.list_fields if name in theirs}
        return None, alignment.replaced(request, wire, lambda *key: self._texts.get(key, key[1]))

    def next_answer(self, turn: Turn | None) -> Answer | None:
        return next(iter(self._open[turn]), None) if turn else None

    async def wait_for(self, answer: Answer) -> None:
        """Hold an answer until the requests that came before it in the control have come here too."""
        before = {turn for turn in self._recording.turns[: answer.turns_before] if turn.answers}
        await self._until(lambda: before <= self._begun, answer.seconds_left)

    def take(self, turn: Turn, answer: Answer, thread: str, number: int) -> list[Call]:
        """Count an answer as the arm's own, and return the rows of its tries."""
        self._open[turn].remove(answer)
        rows = [self._copy(call, thread=thread, request=number) for call in answer.calls]
        self._shared += rows[-1].answered
        self._session.count(rows[-1])
        self._rows += rows
        if self._kept:
            self._flush()
        if self.sharing:
            self._seconds_left = min(self._seconds_left, answer.seconds_left)
            # A command that happens to be slower here must not end the arm where the control went on.
            timed_out = self._control.ending == Ending.TIME_LIMIT and self._all_given()
            slack_s = 0 if timed_out else self._session.limits.seconds
            skipped_s = self._session.limits.seconds - self._seconds_left - self.elapsed_s
            self._session.extend_deadline(slack_s - self._slack_s - skipped_s)
            self._slack_s, self.skipped_s = slack_s, self.skipped_s + skipped_s
        return rows

    async def fork(self, turn: Turn | None) -> None:
        """Go on alone, if the workspace is the control's. Raises Stopped where a limit ended the control."""
        session, turns = self._session, self._recording.turns
        if self._control.ending in _LIMITS and not self.next_answer(turn):
            if not self._rerouted():
                await self._until(self._all_given, 0)
            if self.sharing and self._all_given():
                raise session.stop(self._control.ending)
        async with self.lock:
            if self.sharing and not session.ending:
                self.sharing = False
                # Parallel subagents may be further on than they were in the control, but none is behind.
                due = (at for at, each in enumerate(turns) if each is turn or self._open[each])
                states = {each.workspace for each in turns[next(due, len(turns)) :]}
                states = (states | {self._recording.workspace}) - {None}
                if self._moved() or (self._shared and await self._workspace.during(session) not in states):
                    raise self._drop()
                self.own_tag = self.own_tag if self._shared else session.tag
                session.extend_deadline(-self._slack_s)
                self._slack_s = 0
                self._flush()

    def note_live(self, message: Json) -> None:
        """Count a reply that names a temporary path of the control's. The model was shown it for ours."""
        if named := alignment.temporary_paths([json.dumps(message)]):
            ours = alignment.temporary_paths(text for _, text in self._texts)
            self._missing_paths += bool(named & alignment.temporary_paths(self._texts.values()) - ours)

    def finish(self, ending: Ending) -> Coupling | None:
        """Call this when the agent is done. None if it did not do what the control did."""
        control = self._control
        unforked = self.sharing and (ending != Ending.TOOL_CRASH or control.ending == ending)
        if unforked:
            # A time limit cuts a command off at no fixed point.
            cut_off = control.ending == Ending.TIME_LIMIT
            if not (self._all_given() and (cut_off or self._workspace.now() == self._recording.workspace)):
                return None
            self._rows += [self._copy(call, request=None) for call in self._recording.unanswered]
        self._flush()
        return Coupling(
            status="shared" if unforked else "forked",
            shared_calls=self._shared,
            control_attempt=control.attempt,
            missing_paths=self._missing_paths,
        )

    def _find(self, request: Json, wire: Wire) -> Turn | None:
        found = [
            (turn, differences)
            for turn in self._recording.turns
            if turn not in self._begun and turn.sent.wire == wire.name
            if (differences := alignment.differences(request, turn.sent.request, wire)) is not None
        ]
        if not found:
            return None
        turn, differences = min(found, key=lambda each: (not each[0].answers, len(each[1])))
        for place, ours, theirs in differences:
            if (place, ours) not in self._texts and alignment.result_of(ours) != alignment.result_of(theirs):
                raise self._drop()
            self._texts[place, ours] = theirs
        self._begun.add(turn)
        return turn

    def _rerouted(self) -> bool:
        """Whether the arm has started a subagent on a model, or at an effort, that the control did not."""
        ours, theirs = (
            Counter((each.requested_model, each.chosen_model, each.effort) for each in spawns)
            for spawns in (list(self._spawns), self._control.spawns)
        )
        return bool(ours - theirs)

    def _moved(self) -> bool:
        """Whether the model was told of the workspace under another path, which it would go on to use."""
        path = self._workspace.path
        return any(path in ours and path not in theirs for (_, ours), theirs in self._texts.items())

    def _all_given(self) -> bool:
        return not any(self._open.values())

    async def _until(self, done: Callable[[], bool], seconds_left: float) -> None:
        """Wait for the arm's other threads, for up to twice the time that the control took to get here."""
        took_s = min(self._session.limits.seconds - seconds_left, self._control.seconds)
        deadline = self._began + 2 * took_s + _PATIENCE_S
        while self.sharing and not (done() or self._session.ending) and monotonic() < deadline:
            await asyncio.sleep(0.02)

    def _copy(self, call: Call, **changes: object) -> Call:
        session = self._session
        own = {"id": secrets.token_hex(8), "trial": session.trial, "attempt": session.attempt}
        return call.model_copy(update={**own, "shared": call.id, **changes})

    def _flush(self) -> None:
        rows, self._rows, self._kept = self._rows, [], True
        try:
            self._keep(rows)
        except OSError as error:
            if self._session.requests:
                raise self._session.stop(Ending.INTERRUPTED, f"this machine failed: {error}") from None
            raise

    def _drop(self) -> Exception:
        self.state_differs = True
        return self._session.stop(Ending.ENGINE_FAULT, "the control's commands had another effect")
