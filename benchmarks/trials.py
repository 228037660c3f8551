"""Time per trial and time to the first container, beside the floor and mini-swe-agent.

python benchmarks/trials.py PYTHON_WITH_MINI_SWE_AGENT [ROUNDS]

A trial is ten commands from an instant mock. Time per trial is the time of a long run less that of a short
one, over the extra trials, so that it leaves start-up out. Contenders take turns; figures are medians.
"""

import secrets
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from support.harness import ENVIRONMENT, HERE, mock, tarebench
from support.mock import commands

from tarebench.sandbox.docker import DockerSandboxes
from tarebench.store import Run

SHORT, LONG = 4, 20
sandboxes = DockerSandboxes(kind="docker")
client, image = sandboxes.client, sandboxes.default_image


def floor(trials: int, workers: int) -> tuple[float, float]:
    """The Docker SDK with one exec a command: no model, meter or grader."""

    def trial(_: int) -> None:
        container = client.containers.run(image, ["sleep", "600"], detach=True, network_mode="none")
        for command in commands(10):
            assert container.exec_run(["bash", "-c", command]).exit_code == 0
        container.remove(force=True)

    began = time.time()
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(trial, range(trials)))
    return time.time() - began, float("nan")


def timed(command: list[str]) -> tuple[float, float]:
    """Seconds in all, and until the engine started the first container."""
    events = client.events(decode=True, filters={"event": "start", "type": "container"})
    began = time.time()
    subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True)
    seconds, first = time.time() - began, next(events)["timeNano"] / 1e9 - began
    events.close()
    return seconds, first


def main(mini_python: str, rounds: str = "3") -> None:
    with mock(10) as url, tempfile.TemporaryDirectory() as scratch:

        def ours(trials: int, workers: int) -> tuple[float, float]:
            out = Path(scratch, secrets.token_hex(4))
            times = timed(
                tarebench(
                    url, Path(scratch), 1, trials // 2, "sandbox=docker", f"workers={workers}", f"out={out}"
                )
            )
            assert [outcome.solved for outcome in Run(out).outcomes] == [True] * trials
            assert len(list(out.glob("traces/*/*.jsonl"))) == trials
            return times

        def mini(trials: int, workers: int) -> tuple[float, float]:
            times = timed([mini_python, str(HERE / "mini.py"), url, image, str(trials), str(workers)])
            # It leaves its containers to a background `docker stop`, which is not charged to it.
            for container in client.containers.list(filters={"label": "tarebench.peer"}, ignore_removed=True):
                subprocess.run(["docker", "rm", "-f", container.id], capture_output=True)
            return times

        figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for _ in range(int(rounds)):
            for workers in (1, 4):
                for name, contender in {"floor": floor, "mini-swe-agent": mini, "tarebench": ours}.items():
                    (short, first), (long, again) = contender(SHORT, workers), contender(LONG, workers)
                    figures[f"Per trial, {workers} at once"][name].append((long - short) / (LONG - SHORT))
                    figures["Launch to first container"][name] += [first, again] * (
                        workers == 1 and contender != floor
                    )
    for measure, found in figures.items():
        print(
            f"{measure}:",
            ", ".join(f"{name} {median(seconds):.3f} s" for name, seconds in found.items() if seconds),
        )
    helps = []
    for _ in range(10):
        began = time.time()
        subprocess.run([sys.executable, "-m", "tarebench", "--help"], check=True, capture_output=True)
        helps.append(time.time() - began)
    print(f"--help: {median(helps):.3f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
