"""What any command agent does with an arm's MCP servers and settings."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.interventions import Intervention
from tarebench.interventions.extensions import AgentSettings, Extension, McpServer
from tarebench.sandbox.process import Process

T = TypeVar("T")
MCP_START_SECONDS = 120


def of_kind(kind: type[T], interventions: Sequence[Intervention]) -> list[T]:
    return [item for item in interventions if isinstance(item, kind)]


def needs(interventions: Sequence[Intervention]) -> set[str]:
    """What the arm's settings need of its agent. Raises if two parts of the arm would hide each other."""
    labels = [item.label for item in interventions if isinstance(item, Extension)]
    if twice := next((label for label in labels if labels.count(label) > 1), None):
        raise InputError(f"It holds {twice} twice. Give one another name.")
    found = of_kind(AgentSettings, interventions)
    if len(found) > 1:
        raise InputError("It holds two of the kind settings. Join them into one.")
    return {name for item in found for name in ("env", "settings") if getattr(item, name)}


def environment(interventions: Sequence[Intervention]) -> Json:
    return {name: value for item in of_kind(AgentSettings, interventions) for name, value in item.env.items()}


def mcp_scripts(interventions: Sequence[Intervention], process: Process) -> dict[str, str]:
    """By name, the bash script that starts each server."""
    scripts = {}
    for server in of_kind(McpServer, interventions):
        log = f"mcp/{server.name}.err"
        server.watch(partial(_tail, process, log))
        script = f"exec 2>>{process.folder}/{log}\n{server.line()}\n"
        scripts[server.known_as] = process.write(f"mcp/{server.name}", script)
    return scripts


def mcp_complaints(process: Process) -> str:
    """The end of what each server wrote to its standard error."""
    return process.ask("tail -q -c 500 mcp/*.err").strip()


def _tail(process: Process, name: str) -> str:
    return process.read(name, 1000).strip()
