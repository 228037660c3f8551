"""Codex, unattended."""

from collections.abc import Sequence
from datetime import UTC, datetime

from tarebench.agent.base import Assignment
from tarebench.agent.command import Command, claim, ending_of, events, number_at
from tarebench.agent.extensions import MCP_START_SECONDS, mcp_complaints, mcp_scripts
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm
from tarebench.core.prices import Catalog, Model
from tarebench.interventions import Intervention
from tarebench.sandbox.bridge import API_URL
from tarebench.sandbox.process import Process
from tarebench.wire import WIRES_BY_NAME

_WIRE = WIRES_BY_NAME["openai_responses"]
_FULL = "ran out of room in the model's context window"
# It ignores OPENAI_BASE_URL. A login shell would reset PATH, and so lose the task's environment.
_CONFIG = f"""\
model_provider = "tarebench"
web_search = "disabled"
allow_login_shell = false
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.tarebench]
name = "tarebench"
base_url = "{API_URL}/v1"
env_key = "{_WIRE.key_env}"
wire_api = "responses"
"""
# Unless a server is required, Codex may send its first request before the server is ready.
_SERVER = f"""
[mcp_servers.{{}}]
command = "bash"
args = ["{{}}"]
required = true
startup_timeout_sec = {MCP_START_SECONDS}
"""


class Codex(Command):
    """OpenAI's Codex CLI, which speaks only the Responses format."""

    def takes(self) -> set[str]:
        return super().takes() | {"mcp"}

    def unlimited_call(self, model: Model, prompt_bytes: int) -> float:
        if not _served(model):
            return 0  # `check_arm` refuses it.
        return _WIRE.worst_case({}, bytes(prompt_bytes), model, datetime.now(UTC).date())

    def check_arm(self, arm: Arm, interventions: Sequence[Intervention], catalog: Catalog) -> None:
        super().check_arm(arm, interventions, catalog)
        if not _served(catalog.models[catalog.resolve(arm.model)]):
            raise InputError(
                f"Codex speaks only the Responses format, in which Anthropic does not serve {arm.model}. "
                "Add model=gpt-6.3-astra, and for a paid run provider=openai."
            )

    def work_in(self, process: Process, job: Assignment) -> Ending:
        effort = f'model_reasoning_effort = "{job.effort}"\n' if job.effort else ""
        servers = "".join(_SERVER.format(*each) for each in mcp_scripts(job.interventions, process).items())
        process.write("home/.codex/config.toml", effort + _CONFIG + servers)
        if job.instructions:
            process.write("home/.codex/AGENTS.md", job.instructions)
        # It sets up no helpers, such as apply_patch, if its home is in the temporary folder.
        temporary = process.write("tmp/.keep", "").removesuffix("/.keep")
        status = self.run(job, process, job.prompt, {"TMPDIR": temporary}, {"rewrite": job.wrap})
        for turn in events(process, "turn.completed"):
            claim(job, "prompt_tokens", number_at(turn, "usage", "input_tokens"))
            claim(job, "cache_read_tokens", number_at(turn, "usage", "cached_input_tokens"))
            claim(job, "output_tokens", number_at(turn, "usage", "output_tokens"))
        failure = " ".join(str(turn.get("error")) for turn in events(process, "turn.failed"))
        if status and (_FULL in failure or _WIRE.too_long(failure)):
            return Ending.CONTEXT_LIMIT
        if status and servers and not failure:
            failure = f"{process.read('err', 500).strip()} {mcp_complaints(process)}"
        return ending_of(status, process, failure)


def _served(model: Model) -> bool:
    """Whether the model may be served in the Responses format."""
    return model.provider != "anthropic" or bool(model.endpoint)
