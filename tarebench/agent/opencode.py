"""OpenCode, unattended."""

import json

from tarebench.agent.base import Assignment
from tarebench.agent.command import Command, claim, ending_of, events, number_at
from tarebench.agent.extensions import MCP_START_SECONDS, mcp_scripts
from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.core.prices import WireName
from tarebench.sandbox.bridge import API_URL
from tarebench.sandbox.process import Process
from tarebench.wire import WIRES_BY_NAME

# For each wire: OpenCode's name for the provider, the client that it bundles, and that client's effort.
_CLIENTS = {
    "anthropic": ("anthropic", "@ai-sdk/anthropic", "effort"),
    "openai_responses": ("openai", "@ai-sdk/openai", "reasoningEffort"),
    "openai_chat": ("tarebench", "@ai-sdk/openai-compatible", "reasoningEffort"),
}
_LONGEST_REPLY = 32_000
"""What OpenCode asks for at most."""


class OpenCode(Command):
    """OpenCode, which speaks all three formats."""

    wire: WireName | None = None
    """By default, Responses for OpenAI's own models, and else what the provider serves."""

    def takes(self) -> set[str]:
        return super().takes() | {"mcp"}

    def work_in(self, process: Process, job: Assignment) -> Ending:
        vendor = job.catalog.models[job.catalog.resolve(job.model)].provider
        wire = self.wire or ("openai_responses" if vendor == "openai" else job.wire(job.model).name)
        config = _config(job, wire)
        # It calls a tool SERVER_TOOL. Under these names, that is mcp__SERVER__TOOL, as in the other agents.
        config["mcp"] = {
            f"mcp__{name}_": {"type": "local", "command": ["bash", path], "timeout": 1000 * MCP_START_SECONDS}
            for name, path in mcp_scripts(job.interventions, process).items()
        }
        if job.instructions:
            process.write("home/.config/opencode/AGENTS.md", job.instructions)
        variables = {
            "MODEL": config["model"],
            "OPENCODE_CONFIG": process.write("opencode.json", json.dumps(config)),
        }
        status = self.run(job, process, job.prompt, variables, {"rewrite": job.wrap})
        for step in events(process, "step_finish"):
            tokens = ("part", "tokens")
            read, written = (number_at(step, *tokens, "cache", kind) for kind in ("read", "write"))
            claim(job, "prompt_tokens", number_at(step, *tokens, "input") + read + written)
            claim(job, "cache_read_tokens", read)
            claim(
                job, "output_tokens", sum(number_at(step, *tokens, kind) for kind in ("output", "reasoning"))
            )
            if cost := number_at(step, "part", "cost"):  # It gives 0 for a model whose price it lacks.
                claim(job, "cost_usd", cost)
        failure = " ".join(str(event.get("error")) for event in events(process, "error"))
        if status and ("ContextOverflowError" in failure or WIRES_BY_NAME[wire].too_long(failure)):
            return Ending.CONTEXT_LIMIT
        return ending_of(status, process, failure)


def _config(job: Assignment, wire: str) -> Json:
    """The model is described, since OpenCode refuses one that is newer than its own list."""
    provider, client, effort = _CLIENTS[wire]
    model = job.catalog.models[job.catalog.resolve(job.model)]
    longest = min(model.max_output or model.context // 4, _LONGEST_REPLY)
    described = {
        "limit": {"context": model.context, "output": longest},
        "options": {effort: job.effort} if job.effort else {},
    }
    return {
        "model": f"{provider}/{job.model}",
        "small_model": f"{provider}/{job.model}",
        "enabled_providers": [provider],
        "provider": {
            provider: {
                "npm": client,
                "options": {"baseURL": f"{API_URL}/v1", "apiKey": job.token},
                "models": {job.model: described | ({"reasoning": True} if model.efforts else {})},
            }
        },
        "permission": {"webfetch": "deny", "websearch": "deny"},
        "share": "disabled",
        "snapshot": False,
    }
