"""What an intervention is. Each trial gets instances of its own, so they may keep state."""

from abc import abstractmethod
from collections.abc import Sequence
from contextvars import ContextVar

from pydantic import PrivateAttr

from tarebench.core.kinds import Kind
from tarebench.core.models import Frozen, Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Spawn
from tarebench.wire import DEFAULT_WIRE, ToolResult, Wire

WIRE: ContextVar[Wire] = ContextVar("wire", default=DEFAULT_WIRE)
"""The format of the request that `rewrite` is given. The gateway sets it."""


class Intervention(Kind):
    _acted_on: set[str] = PrivateAttr(default_factory=set)

    def acted(self, on: str) -> None:
        """Record a change to the thing named `on`. An arm whose interventions never act claims nothing."""
        self._acted_on.add(on)

    @property
    def actions(self) -> int:
        return len(self._acted_on)

    def review(self, spawns: Sequence[Spawn]) -> None:
        """Called when the agent is done, with the models that its subagents were really served."""

    def models(self) -> set[str]:
        """The models that it may send work to, whose prices and keys are checked before any spend."""
        return set()


class SpawnRequest(Frozen):
    prompt: str
    pinned: bool = False
    """The user, or the agent itself, named the model."""
    key: str = ""
    """The same for this spawn in every run with the seed."""


class SpawnIntervention(Intervention):
    """Acts when the agent starts a subagent."""

    @abstractmethod
    def route(self, request: SpawnRequest, spawn: Spawn, catalog: Catalog) -> Spawn:
        """`spawn` with the model and effort to use, and the reason."""


class RequestIntervention(Intervention):
    """Acts in the gateway, on any agent's requests. This base does nothing, and is the A/A arm."""

    def rewrite(self, request: Json) -> Json:
        """The request to send instead. Leave the argument as it is."""
        return request

    def tools(self) -> list[Json]:
        """Tools offered to the model, which the gateway answers without the agent knowing."""
        return []

    def answer(self, name: str, arguments: Json) -> str:
        """The result of a call to one of `tools`."""
        raise KeyError(name)


class OutputCutter(RequestIntervention):
    """Rewrites the text of each tool result. `cut` is asked once a result, so the prompt cache holds.

    >>> class Shout(OutputCutter):
    ...     def cut(self, text, call):
    ...         return text.upper()
    """

    _cuts: dict[tuple[object, str], str] = PrivateAttr(default_factory=dict)

    @abstractmethod
    def cut(self, text: str, call: Json) -> str:
        """What the model sees in place of `text`, which the tool_use block `call` produced."""

    def rewrite(self, request: Json) -> Json:
        wire = WIRE.get()

        def cut_result(result: ToolResult) -> Json:
            edited = wire.edit_result(result.native, lambda text: self._cut_once(text, result.call))
            if edited != result.native:
                self.acted(result.id)
            return edited

        return wire.map_results(request, cut_result)

    def _cut_once(self, text: str, call: Json) -> str:
        key = call.get("id"), text
        if key not in self._cuts:
            self._cuts[key] = self.cut(text, call)
        return self._cuts[key]
