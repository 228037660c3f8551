"""Applying a trial's interventions to its requests, and answering the tools that they add."""

import threading
from dataclasses import dataclass

from tarebench.core.models import Json, digest
from tarebench.interventions import RequestIntervention
from tarebench.wire.anthropic.messages import THINKING, bindings, blocks, mark_newest, of_type, unmarked


@dataclass(frozen=True)
class _Hidden:
    """What one of the agent's assistant turns really was."""

    turns: list[Json]
    """The exchanges that the agent never saw, and then the whole turn."""
    results: list[Json]
    """Our answers to calls that came in the same turn as the agent's own."""


class Rewriter:
    """The agent never learns of an added tool. Its exchanges are put back into each later request, so
    the model keeps what it looked up, the cache holds, and thinking stays bound to its true history."""

    def __init__(self, interventions: list[RequestIntervention], *, lenient: bool = False) -> None:
        self.diverged = False
        """Earlier requests may have been sent otherwise than these interventions would now send them."""
        self._lenient = lenient
        self._interventions = interventions
        self._hidden: dict[str, _Hidden] = {}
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
            for intervention in self._interventions:
                request = intervention.rewrite(request)
                if request.get("tools") and (added := intervention.tools()):
                    request = {**request, "tools": [*request["tools"], *added]}
            if self._hidden:
                request = {**request, "messages": self._restore(request["messages"])}
            return request

    def rebind(self, request: Json) -> Json:
        """Drop thinking that an edit of the history has made invalid, and all before it.

        The provider accepts thinking removed from the start, but not from the middle.
        """
        with self._lock:
            found, whole = bindings(request)
            stale = [index for index, (_, history) in enumerate(found) if history not in self._sent]
            self._sent.add(whole)
        if not stale or not (self.acted or self.diverged):
            return request
        dropped = {id(block) for block, _ in found[: stale[-1] + 1]}
        kept = (
            {**m, "content": [b for b in blocks(m["content"]) if id(b) not in dropped]}
            for m in request["messages"]
        )
        return {**request, "messages": [message for message in kept if message["content"]]}

    def follow_up(self, request: Json, message: Json, turns: list[Json]) -> Json | None:
        """The re-query, if `message` calls added tools and nothing else. The exchange joins `turns`."""
        calls = list(of_type([message], "tool_use"))
        if message.get("stop_reason") != "tool_use" or not calls or not all(map(self._owner, calls)):
            return None
        exchange = [
            {"role": "assistant", "content": message["content"]},
            {"role": "user", "content": [self._answer(call) for call in calls]},
        ]
        turns += exchange
        # The client's last breakpoint moves on to the newest block, as the client would have moved it.
        *earlier, last = request["messages"]
        *head, tail = blocks(last["content"])
        messages = [*earlier, {**last, "content": [*head, unmarked(tail)]}, *exchange]
        marker = tail.get("cache_control")
        return {**request, "messages": mark_newest(messages, marker) if marker else messages}

    def deliver(self, message: Json, turns: list[Json], *, joined: bool = False) -> Json:
        """`message` without calls to added tools. What was left out is remembered for later requests.

        `joined` keeps what the model said between re-queries, for a client that has seen it streamed.
        """
        ours = [call for call in of_type([message], "tool_use") if self._owner(call)]
        if not ours and not turns:
            return message
        said = [block for turn in turns[::2] for block in turn["content"]] if joined else []
        content = [block for block in (*said, *message["content"]) if not self.owns(block)]
        whole = {"role": "assistant", "content": message["content"]}
        self._hidden[_name(content)] = _Hidden([*turns, whole], [self._answer(call) for call in ours])
        return {**message, "content": content}

    def owns(self, block: Json) -> bool:
        return block.get("type") == "tool_use" and self._owner(block) is not None

    def _restore(self, messages: list[Json]) -> list[Json]:
        restored: list[Json] = []
        owed: list[Json] = []
        for message in messages:
            if message.get("role") == "assistant" and (hidden := self._hidden.get(_name(message["content"]))):
                restored += hidden.turns
                owed = hidden.results
            elif owed and message.get("role") == "user":
                restored.append({**message, "content": [*owed, *blocks(message["content"])]})
                owed = []
            else:
                restored.append(message)
        return restored

    def _owner(self, call: Json) -> RequestIntervention | None:
        owners = (
            item for item in self._interventions for tool in item.tools() if tool["name"] == call.get("name")
        )
        return next(owners, None)

    def _answer(self, call: Json) -> Json:
        owner = self._owner(call)
        assert owner
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        try:
            return {**result, "content": owner.answer(call["name"], call["input"])}
        except Exception:
            if not self._lenient:
                raise
            return {**result, "content": "This tool failed.", "is_error": True}


def _name(content: str | list[Json]) -> str:
    """Identifies a turn when a client sends it back, perhaps with other markers and optional fields."""
    parts = [block for block in blocks(content) if block.get("type") not in THINKING]
    return digest([block["id"] for block in parts if "id" in block] or [block.get("text") for block in parts])
