"""What a trial's calls show of its MCP servers, plug-ins and skills: that they were loaded, and each use."""

import secrets
from collections.abc import Sequence

from tarebench.core.models import Json
from tarebench.interventions import Intervention
from tarebench.interventions.extensions import Extension, Loadable
from tarebench.wire import Wire


class ExtensionWatch:
    def __init__(self, interventions: Sequence[Intervention]) -> None:
        self._parts = [item for item in interventions if isinstance(item, Loadable)]

    @property
    def waiting(self) -> bool:
        return not all(part.loaded for part in self._parts)

    def problem(self, wire: Wire, request: Json) -> str | None:
        """Why the request must not be sent. One without tools, as for a title, is not the agent's work."""
        tools = wire.tools(request)
        offer = "\n".join([wire.prompt_text(request), *(str(tool.get("name")) for tool in tools)])
        due = (part for part in self._parts if not part.loaded and (tools or not isinstance(part, Extension)))
        return next(filter(None, (part.confirm(offer) for part in due)), None)

    def note(self, wire: Wire, message: Json) -> None:
        for part in self._parts:
            if isinstance(part, Extension):
                for _ in filter(part.used_by, wire.tool_calls(message)):
                    part.acted(secrets.token_hex(8))
