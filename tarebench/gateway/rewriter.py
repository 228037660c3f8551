"""The rewrite step, which applies interventions to requests and answers the tools that they add."""

import threading

from tarebench.core.models import Json
from tarebench.interventions import RequestIntervention
from tarebench.interventions.base import WIRE
from tarebench.wire import DEFAULT_WIRE, Wire
from tarebench.wire.base import HiddenTurn


class Rewriter:
    """The request interventions of one session, and what they have hidden from its agent.

    The agent never learns of an added tool. Its exchanges are put back into each later request, so
    the model keeps what it looked up, the cache holds, and thinking stays bound to its true history.
    """

    def __init__(
        self, interventions: list[RequestIntervention], wire: Wire = DEFAULT_WIRE, *, lenient: bool = False
    ) -> None:
        self.wire = wire
        self.diverged = False
        """Earlier requests may have been sent otherwise than these interventions would now send them."""
        self._lenient = lenient
        self._interventions = interventions
        self._hidden: dict[str, HiddenTurn] = {}
        self._sent: set[str] = set()
        self._lock = threading.Lock()

    @property
    def active(self) -> bool:
        return bool(self._interventions)

    @property
    def acted(self) -> bool:
        return any(intervention.actions for intervention in self._interventions)

    @property
    def adds_tools(self) -> bool:
        return any(intervention.tools() for intervention in self._interventions)

    def rewrite(self, request: Json) -> Json:
        with self._lock:
            WIRE.set(self.wire)
            for intervention in self._interventions:
                request = self.wire.with_tools(intervention.rewrite(request), intervention.tools())
            return self.wire.restore(request, self._hidden) if self._hidden else request

    def drop_stale_thinking(self, request: Json) -> Json:
        """Drop thinking that an edit of the history has made invalid."""
        with self._lock:
            without, history = self.wire.drop_stale_thinking(request, self._sent)
            self._sent.add(history)
        return without if self.acted or self.diverged else request

    def follow_up(self, request: Json, message: Json, turns: list[Json]) -> Json | None:
        """The re-query, if `message` calls added tools and nothing else. The exchange joins `turns`."""
        calls = self.wire.tool_calls(message)
        if self.wire.stop_reason(message) != "tool_use" or not calls or not all(map(self.owns, calls)):
            return None
        exchange = self.wire.exchange(message, [self._answer(call) for call in calls])
        turns += exchange
        return self.wire.follow_up(request, exchange)

    def deliver(self, message: Json, turns: list[Json], joined: bool) -> Json:
        """`message` without calls to added tools. What was left out is remembered for later requests.

        `joined` keeps what the model said between re-queries, for a client that has seen it streamed.
        """
        ours = list(filter(self.owns, self.wire.tool_calls(message)))
        if not ours and not turns:
            return message
        shown = self.wire.without_calls(message, self.owns, turns if joined else [])
        whole = [*turns, *self.wire.exchange(message, [])]
        self._hidden[self.wire.turn_id(shown)] = HiddenTurn(whole, [self._answer(call) for call in ours])
        return shown

    def owns(self, call: Json) -> bool:
        return self._owner(call) is not None

    def _owner(self, call: Json) -> RequestIntervention | None:
        owners = (
            item for item in self._interventions for tool in item.tools() if tool["name"] == call.get("name")
        )
        return next(owners, None)

    def _answer(self, call: Json) -> Json:
        owner = self._owner(call)
        assert owner
        try:
            return self.wire.tool_result(call, owner.answer(call["name"], call["input"]))
        except Exception:
            if not self._lenient:
                raise
            return self.wire.tool_result(call, "This tool failed.", failed=True)
