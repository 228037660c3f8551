"""mini-swe-agent's trials, as its batch runner makes them: python mini.py URL IMAGE TRIALS WORKERS"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True")

import litellm.cost_calculator  # noqa: F401  Without it, the first call fails.
import yaml
from minisweagent import package_dir
from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.docker import DockerEnvironment
from minisweagent.models import get_model

url, image, trials, workers = sys.argv[1:]
config = yaml.safe_load((package_dir / "config/mini.yaml").read_text())
config["model"]["model_kwargs"]["api_base"] = url


def trial(_: int) -> None:
    model = get_model("anthropic/claude-sonnet-5-5", config["model"])
    environment = DockerEnvironment(
        image=image, run_args=["--rm", "--network=none", "--label=tarebench.peer"]
    )
    agent = DefaultAgent(model, environment, **config["agent"])
    assert agent.run("Fix it.")["exit_status"] == "Submitted" and agent.n_calls == 10


with ThreadPoolExecutor(int(workers)) as pool:
    list(pool.map(trial, range(int(trials))))
