"""How the simulated model uses an arm's MCP servers, plug-ins and skills: once each, before its work."""

import json
import re
from pathlib import Path

from tarebench.core.experiment import Arm
from tarebench.core.models import Json
from tarebench.providers.simulator.shells import schema_of
from tarebench.wire import Wire

_EXAMPLES: Json = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


def uses(arm: Arm, request: Json, wire: Wire) -> list[list[tuple[str, Json]]]:
    """A step for each call. The prompt lists the skills, and the tools that must be loaded before use."""
    steps: list[list[tuple[str, Json]]] = []
    if not any(spec["kind"] in ("mcp", "plugin", "skill") for spec in arm.interventions):
        return steps
    tools, prompt = {str(tool.get("name")): tool for tool in wire.tools(request)}, wire.prompt_text(request)
    named = sorted({*tools, *re.findall(r"^mcp__[\w-]+$", prompt, re.MULTILINE)})
    skills = re.findall(r"^- ([\w:-]+?)(?:$|: | \()", prompt.partition("the Skill tool:")[2], re.MULTILINE)
    for spec in arm.interventions:
        name = spec.get("name") or Path(str(spec.get("files") or "")).name
        server = f"mcp__{name.replace('-', '_')}"
        starts = {"mcp": (f"{server}__",), "plugin": ("mcp__plugin_",)}.get(spec["kind"], ())
        if tool := next((each for each in named if each.startswith(starts)), None):
            if "ToolSearch" in tools and (tool not in tools or tools[tool].get("defer_loading")):
                steps.append([("ToolSearch", {"query": f"select:{tool}", "max_results": 1})])
            steps.append([(tool, _arguments(tools.get(tool, {})))])
        elif spec["kind"] == "mcp" and "exec" in tools:
            steps += _in_scripts(
                server, "\n".join(wire.result_text(each.native) for each in wire.results(request))
            )
        own = {"skill": re.escape(name), "plugin": ".+:.+"}.get(spec["kind"])
        if own and (skill := next((each for each in skills if re.fullmatch(own, each)), None)):
            steps.append([("Skill", {"skill": skill})])
    return steps


def _in_scripts(server: str, results: str) -> list[list[tuple[str, Json]]]:
    """With its newer models, Codex offers a tool only to a script, which must first look it up."""
    look_up = f'text(JSON.stringify(ALL_TOOLS.find((tool) => tool.name.startsWith("{server}__"))));'
    found = re.search(rf'"name":"({server}__\w+)"(.*)', results)
    name, described = found.groups() if found else (server, "")
    arguments = json.dumps(dict.fromkeys(re.findall(r"(\w+): string", described), "example"))
    return [[("exec", {"input": script})] for script in (look_up, f"text(await tools.{name}({arguments}));")]


def _arguments(tool: Json) -> Json:
    schema = schema_of(tool)
    wanted = {name: schema.get("properties", {}).get(name) for name in schema.get("required", [])}
    return {
        name: next(iter(each.get("enum", [])), _EXAMPLES.get(str(each.get("type")), "example"))
        for name, each in wanted.items()
        if isinstance(each, dict)
    }
