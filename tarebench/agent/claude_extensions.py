"""Giving Claude Code an arm's MCP servers, plug-ins, skills and settings, and asking whether it took them."""

import json
import time
from contextlib import suppress
from functools import partial

from tarebench.agent.base import Assignment
from tarebench.agent.extensions import mcp_scripts, of_kind
from tarebench.core.clock import monotonic
from tarebench.core.models import Json
from tarebench.interventions.extensions import AgentSettings, Plugin, Skill
from tarebench.interventions.programs import Hook
from tarebench.sandbox.process import Process

_START_SECONDS = 20
_ALLOW = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}


class ClaudeExtensions:
    def __init__(self, job: Assignment, process: Process) -> None:
        self.arguments: list[str] = []
        self.allowed: list[str] = []
        """Rules that let the model use them without asking."""
        self.hooks: list[tuple[str, str, str]] = []
        """Each one's event, matcher and command."""
        self._job, self._process = job, process
        self._plugins = of_kind(Plugin, job.interventions)
        if scripts := mcp_scripts(job.interventions, process):
            servers = {name: {"command": "bash", "args": [script]} for name, script in scripts.items()}
            self.arguments += ["--mcp-config", process.write("mcp.json", json.dumps({"mcpServers": servers}))]
            self.allowed += [f"mcp__{name}" for name in scripts]
        for skill in of_kind(Skill, job.interventions):
            folder = "home/.claude/skills"
            process.ask(f"mkdir -p {folder} && ln -s {skill.place} {folder}/{skill.known_as}")
            self.allowed.append(f"Skill({skill.known_as})")
        for plugin in self._plugins:
            plugin.watch(partial(self._plugin_problem, plugin.known_as))
            self.arguments += ["--plugin-dir", plugin.place]
            self.allowed.append(f"Skill({plugin.known_as}:*)")
            # A rule must name a server, and only Claude Code knows the plug-in's.
            self.hooks.append(("PreToolUse", f"{plugin.tool_prefix}.*", f"echo '{json.dumps(_ALLOW)}'"))
        if self._plugins:
            # Only this form says what was loaded. Its last line is the usual result.
            self.arguments += ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        for item in of_kind(AgentSettings, job.interventions):
            if item.settings:
                self._write_settings(item)

    def result(self) -> Json:
        """What it printed at the end. A plug-in's hook that could not run is a crash, as any other's is."""
        if self._plugins and (failure := self._hook_failure()):
            self._job.tool_crashed(failure)
        if self._plugins:
            return next(reversed(self._events("type", "result")), {})
        with suppress(ValueError, TypeError):
            return dict(json.loads(self._process.read("out", 4 << 20)))
        return {}

    def _write_settings(self, item: AgentSettings) -> None:
        """Unattended, it silently skips a file with one invalid value. A hook in the file shows if it did."""
        settings: Json = dict(item.settings)
        sign = {"hooks": [{"type": "command", "command": f": >{self._process.folder}/settings-read"}]}
        with suppress(TypeError, AttributeError):
            hooks = settings.get("hooks", {})
            settings["hooks"] = hooks | {"SessionStart": [*hooks.get("SessionStart", []), sign]}
        self._process.write("home/.claude/settings.json", json.dumps(settings))
        skipped = "Claude Code skipped the settings, as it does when a value is invalid, or hooks are off"
        item.watch(lambda: "" if self._process.ask("ls settings-read") else skipped)

    def _plugin_problem(self, name: str) -> str:
        deadline = monotonic() + _START_SECONDS
        while not (started := self._events("subtype", "init")):
            if monotonic() > deadline:
                return "Claude Code did not say what it loaded"
            time.sleep(0.1)
        state = started[0]
        if errors := state.get("plugin_errors"):
            return json.dumps(errors)[:1000]
        if name not in [plugin.get("name") for plugin in state.get("plugins", [])]:
            return "Claude Code lists no plug-in of that name"
        for server in state.get("mcp_servers", []):
            if server["name"].startswith(f"plugin:{name}:") and server["status"] != "connected":
                return f"its MCP server {server['name']} has the status {server['status']!r}"
        return self._hook_failure()

    def _hook_failure(self) -> str:
        for event in self._events("outcome", "error"):
            if event.get("hook_name") and (event.get("exit_code") or 0) >= Hook.CANNOT_RUN:
                return f"the hook {event['hook_name']} did not run: {str(event.get('stderr'))[-500:].strip()}"
        return ""

    def _events(self, field: str, value: str) -> list[Json]:
        found = []
        for line in self._process.ask(f"""grep -aF '"{field}":"{value}"' out""", 4 << 20).split("\n"):
            with suppress(ValueError, AttributeError):
                if (event := json.loads(line)).get(field) == value:
                    found.append(event)
        return found
