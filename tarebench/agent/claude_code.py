"""Claude Code, unattended. Its hooks ask the host, so the arm's routers and their guardrails stay there."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from tarebench.agent.base import Assignment
from tarebench.agent.claude_extensions import ClaudeExtensions
from tarebench.agent.command import Command, claim, ending_of
from tarebench.agent.extensions import MCP_START_SECONDS
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.interventions import Intervention, SpawnIntervention
from tarebench.interventions.programs import Hook, Wrapper
from tarebench.sandbox.bridge import RELAY
from tarebench.sandbox.process import Process
from tarebench.wire import DEFAULT_WIRE

_SUBAGENT = re.compile(r'agent-([\w-]+)\.meta\.json:"toolUseId": ?"([^"]+)"')


class ClaudeCode(Command):
    delegation: bool = True
    haiku: str = "claude-haiku-5-5"
    sonnet: str = "claude-sonnet-5-5"
    opus: str = "claude-opus-5-5"
    """What its aliases mean. Left alone, they follow the newest models."""
    tools: tuple[str, ...] = ("Bash", "Read", "Edit", "Write", "Glob", "Grep", "NotebookEdit")
    """Allowed without asking. Nobody is there to allow any other."""

    def models(self) -> set[str]:
        return {self.haiku, self.sonnet, self.opus}

    def takes(self) -> set[str]:
        return {"wrapper", "hook", "router", "plan_model", "mcp", "plugin", "skill", "env", "settings"}

    def check_arm(self, arm: Arm, interventions: Sequence[Intervention], catalog: Catalog) -> None:
        super().check_arm(arm, interventions, catalog)
        named = self._aliases(arm.model, arm.plan_model, catalog).values()
        routers = (item for item in interventions if isinstance(item, SpawnIntervention))
        for model in sorted(catalog.resolve(name) for router in routers for name in router.models()):
            if model not in named:
                raise InputError(
                    f"Claude Code's hook takes only haiku, sonnet or opus, and none of them means {model}. "
                    "Set agent.haiku, agent.sonnet or agent.opus to it, or change the router's tiers."
                )

    def _aliases(self, model: str, plan_model: str | None, catalog: Catalog) -> dict[str, str]:
        aliases = {alias: catalog.resolve(getattr(self, alias)) for alias in ("haiku", "sonnet", "opus")}
        # opusplan plans on what `opus` means, and executes on what `sonnet` means.
        aliases |= {"sonnet": model, "opus": plan_model} if plan_model else {}
        return aliases | {"fable": aliases["opus"]}

    def work_in(self, process: Process, job: Assignment) -> Ending:
        aliases = self._aliases(job.model, job.plan_model, job.catalog)
        hooks = _Hooks(job, aliases)
        if job.instructions:
            process.write("home/.claude/CLAUDE.md", job.instructions)
        added = ClaudeExtensions(job, process)
        allowed = [*self.tools, *(["Agent"] if self.delegation else []), *added.allowed]
        denied = ["WebSearch", "WebFetch", *([] if self.delegation else ["Agent"])]
        variables = {
            **{f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL": model for alias, model in aliases.items()},
            "MODEL": "opusplan" if job.plan_model else job.model,
            "CLAUDE_CONFIG_DIR": f"{process.folder}/home/.claude",
            "SETTINGS_FILE": process.write(
                "settings.json", json.dumps({"hooks": hooks.settings(added.hooks)})
            ),
            "MCP_TIMEOUT": 1000 * MCP_START_SECONDS,
            "ALLOWED_TOOLS": ",".join(allowed),
            "DENIED_TOOLS": ",".join(denied),
        }
        topics = {"spawn": hooks.spawn, "bash": hooks.bash, "observed": hooks.observed}
        command = f"{self.command.strip()} {shlex.join(added.arguments)}"
        status = self.model_copy(update={"command": command}).run(job, process, job.prompt, variables, topics)
        hooks.name_threads(process)
        result = added.result()
        claim(job, "cost_usd", result.get("total_cost_usd"))
        if isinstance(calls := result.get("permission_denials"), list) and calls:
            # It still exits 0, so the trial would look like the model's own failure.
            job.claims["denied_calls"] = job.claims.get("denied_calls", 0) + len(calls)
        if status and DEFAULT_WIRE.too_long(str(result.get("result"))):
            return Ending.CONTEXT_LIMIT
        return Ending.REFUSAL if result.get("stop_reason") == "refusal" else ending_of(status, process)


@dataclass
class _Hooks:
    job: Assignment
    aliases: dict[str, str]
    calls: int = 0
    theirs: list[Hook] = field(init=False)

    def __post_init__(self) -> None:
        self.theirs = [item for item in self.job.interventions if isinstance(item, Hook)]

    def settings(self, more: list[tuple[str, str, str]]) -> Json:
        # Every arm has the first, so that the control's spawns are recorded too.
        listed = [("PreToolUse", "Agent", f"{RELAY.target}/ask spawn"), *more]
        if any(isinstance(item, Wrapper) for item in self.job.interventions):
            listed.append(("PreToolUse", "Bash", f"{RELAY.target}/ask bash"))
        for number, hook in enumerate(self.theirs):
            command = shlex.join([f"{RELAY.target}/observe", str(number), hook.line()])
            listed.append((hook.event, hook.matcher, command))
        events: Json = {}
        for event, matcher, command in listed:
            entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}
            events.setdefault(event, []).append(entry)
        return events

    def spawn(self, text: str) -> str:
        event = json.loads(text)
        given, catalog = event["tool_input"], self.job.catalog
        inherited = catalog.find(str(event.get("model"))) or self.job.model
        spawn = self.job.spawn(
            event["tool_use_id"],
            str(given.get("prompt", "")),
            self.aliases.get(given.get("model"), inherited),
            given.get("effort") or self.job.effort,
            pinned=given.get("model") in self.aliases,
        )
        if not spawn.rewritten:
            return ""
        alias = next(alias for alias, model in self.aliases.items() if model == spawn.chosen_model)
        effort = {"effort": spawn.effort} if spawn.effort not in (None, spawn.requested_effort) else {}
        return _updated(given | {"model": alias} | effort)

    def bash(self, text: str) -> str:
        given = json.loads(text)["tool_input"]
        command = self.job.wrap(given["command"])
        return "" if command == given["command"] else _updated(given | {"command": command})

    def observed(self, text: str) -> str:
        number, status, output = text.split(" ", 2)
        self.calls += 1
        if int(status) >= Hook.CANNOT_RUN:
            self.job.tool_crashed(f"the hook ended with status {status}")
        elif status == "2" or (status == "0" and output.strip() not in ("", "{}")):
            self.theirs[int(number)].acted(f"{self.job.thread}/{self.calls}")
        return ""

    def name_threads(self, process: Process) -> None:
        """The hook runs before a subagent has the id that its requests carry. Claude Code notes both."""
        notes = process.ask(
            """grep -rHo --include='*.meta.json' '"toolUseId": *"[^"]*"' home/.claude/projects"""
        )
        ids = {call: agent for agent, call in _SUBAGENT.findall(notes)}
        self.job.spawns[:] = [
            spawn.model_copy(update={"thread": ids.get(spawn.thread, spawn.thread)})
            for spawn in self.job.spawns
        ]


def _updated(tool_input: Json) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": tool_input}})
