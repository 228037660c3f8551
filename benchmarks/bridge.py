"""What a trial with a command agent costs, alone and behind a proxy, in two checkouts in turn.

    python benchmarks/bridge.py CHECKOUT CHECKOUT [KEY=VALUE ...]

The agent is a bash script that makes ten calls of 50 kB, and changes nothing, so nothing is graded. Seconds
are the median trial's. CPU is a run's over its trials, start-up included. To count the engine's and the
containers' too, run the engine in a PID namespace of its own, and set ENGINE_INIT to its first pid.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

REPEATS, ROUNDS = 2, 2
AGENT = r"""
text=$(printf '%50000s' x)
body='{"model":"'$MODEL'","max_tokens":9,"messages":[{"role":"user","content":"'$text'"}]}'
for call in {1..10}; do
  exec 3<>"/dev/tcp/127.0.0.1/${ANTHROPIC_BASE_URL##*:}"
  printf 'POST /v1/messages HTTP/1.0\r\nx-api-key: %s\r\ncontent-length: %d\r\n\r\n%s' \
    "$ANTHROPIC_API_KEY" "${#body}" "$body" >&3
  cat <&3
done
"""
EXPERIMENT = """# @package _global_
agent: {kind: command, files: agent.sh, command: bash $KIT/agent.sh}
suite: {limit: 1}
arms:
  control: {}
  proxied:
    interventions: [{kind: proxy, files: trim.py, command: python3 $KIT/trim.py, env: {KEEP: 99}}]
"""


def engine_cpu() -> float:
    if "ENGINE_INIT" not in os.environ:
        return 0
    processes = Path(f"/proc/{os.environ['ENGINE_INIT']}/root/proc").glob("[0-9]*/stat")
    ticks = sum(int(n) for stat in processes for n in stat.read_text().rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def measure(checkout: str, folder: Path, overrides: list[str]) -> dict[str, float]:
    out = Path(tempfile.mkdtemp(dir=folder), "run")
    command = [sys.executable, "-m", "tarebench", "run", "+experiment=bridge", "provider=simulated"]
    command += ["sandbox=docker", "workers=1", f"repeats={REPEATS}", f"out={out}", *overrides]
    before, ours = engine_cpu(), os.times()
    environment = os.environ | {"PYTHONPATH": str(Path(checkout).resolve())}
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    rows = [json.loads(line) for line in (out / "trials.jsonl").read_text().splitlines()]
    found = {
        f"{arm} s": statistics.median(row["seconds"] for row in rows if row["trial"]["arm"] == arm)
        for arm in ("control", "proxied")
    }
    used = sum(os.times()[2:4]) - sum(ours[2:4])
    return found | {"our CPU s": used / len(rows), "engine CPU s": (engine_cpu() - before) / len(rows)}


def main() -> None:
    checkouts, overrides = sys.argv[1:3], sys.argv[3:]
    guide = Path(__file__).parent.parent.joinpath("docs/reference/agents.md").read_text()
    [proxy] = re.findall(r"^`tools/trim.py`:\n\n```\w+\n(.*?)```", guide, re.MULTILINE | re.DOTALL)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("conf/experiment").mkdir(parents=True)
        for path, text in {
            "agent.sh": AGENT,
            "trim.py": proxy,
            "conf/experiment/bridge.yaml": EXPERIMENT,
        }.items():
            (folder / path).write_text(text)
        # These build the images.
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda checkout: measure(checkout, folder, [*overrides, "repeats=1"]), checkouts))
        for checkout in checkouts * ROUNDS:
            found = measure(checkout, folder, overrides)
            print(checkout, *(f"{key} {value:.2f}" for key, value in found.items()), sep="  ", flush=True)


if __name__ == "__main__":
    main()
