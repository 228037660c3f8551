"""How the simulated model runs a command with each agent's own shell tool."""

import json

from tarebench.core.models import Json

# The longest that Codex waits for a command before it lets the model go on.
_CODEX_WAIT_MS = 30_000


def schema_of(tool: Json) -> Json:
    return tool.get("input_schema") or tool.get("parameters") or {}


def shell_call(tools: dict[str, Json], command: str) -> tuple[str, Json] | None:
    """The tool's name and its input, unless no shell is on offer."""
    if name := next((name for name in tools if name.lower() == "bash"), None):
        described = "description" in schema_of(tools[name]).get("required", [])
        return name, {"command": command} | ({"description": "Run a command"} if described else {})
    arguments = {"cmd": command, "yield_time_ms": _CODEX_WAIT_MS}
    if "exec_command" in tools:
        return "exec_command", arguments
    if "exec_command" in str(tools.get("exec", {}).get("description")):
        # With its newer models, Codex offers its tools only to a script.
        return "exec", {"input": f"text((await tools.exec_command({json.dumps(arguments)})).output);"}
    return None
