"""mini-swe-agent's default agent with its stock mini.yaml. The trial's limits replace its own."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, "/kit/packages")
os.environ.update(
    LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True", MSWEA_SILENT_STARTUP="1"
)

# Without this import, litellm fails when the first call is priced.
import litellm.cost_calculator
import yaml
from minisweagent import package_dir
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models import get_model


class Wrapped(LocalEnvironment):
    def execute(self, action, *arguments, **options):
        ask = [os.environ["TAREBENCH_ASK"], "rewrite"]
        command = subprocess.run(ask, input=action.get("command", ""), capture_output=True, text=True).stdout
        return super().execute({**action, "command": command} if command else action, *arguments, **options)


def main():
    config = yaml.safe_load((package_dir / "config/mini.yaml").read_text())
    model = config["model"] | {"cost_tracking": "ignore_errors"}
    if effort := os.environ["EFFORT"]:
        model["model_kwargs"]["output_config"] = {"effort": effort}
    environment = Wrapped(**config["environment"])
    settings = config["agent"] | {"cost_limit": 0}
    agent = DefaultAgent(get_model(f"anthropic/{os.environ['MODEL']}", model), environment, **settings)
    try:
        ending = agent.run(Path(os.environ["PROMPT_FILE"]).read_text())["exit_status"]
    finally:
        if agent.cost:
            Path(os.environ["COST_FILE"]).write_text(str(agent.cost))
    return 0 if ending == "Submitted" else ending


if "--compile" in sys.argv:
    # The kit is read-only in a trial, so what a call imports is compiled while the image is built.
    litellm.completion("anthropic/claude-haiku-4-5", [{"role": "user", "content": "."}], mock_response=".")
else:
    sys.exit(main())
