"""Time per trial, peak memory and time to resume, at 1,000 and 10,000 trials; and memory under a flood.

python benchmarks/scale.py [TRIALS ...]

A trial is one call to an instant mock, in a local sandbox, so that the harness is most of the time.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.harness import ENVIRONMENT, mock, tarebench

from tarebench.store import Run


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    began = time.time()
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.time() - began, usage.ru_maxrss / 1024


def resume(command: list[str], out: Path) -> float:
    """Seconds until the first new call, when the last trial has to be done again."""
    trials, calls = out / "trials.jsonl", out / "calls.jsonl"
    trials.write_bytes(b"".join(trials.read_bytes().splitlines(keepends=True)[:-1]))
    size, began = calls.stat().st_size, time.time()
    with subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while calls.stat().st_size == size and process.poll() is None:
            time.sleep(0.01)
        return time.time() - began


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    with mock(0) as url:
        for trials in map(int, sys.argv[1:] or (1000, 10_000)):
            out = folder / str(trials)
            command = tarebench(url, folder, 50, trials // 100, "sandbox=local", f"out={out}")
            seconds, megabytes = run(command)
            assert sum(1 for _ in Run(out).outcomes) == trials
            again, report = resume(command, out), run(command)[0]
            print(f"{trials:,} trials: {1000 * seconds / trials:.1f} ms each, {megabytes:.0f} MB at most")
            print(f"  {again:.1f} s until a resumed run works, {report:.1f} s for a finished one", flush=True)
    with mock(1, "head -c 200000000 /dev/urandom") as url:
        _, megabytes = run(tarebench(url, folder, 2, 1, "sandbox=docker", f"out={folder}/flood"))
        print(f"Four commands at once that print 200 MB each: {megabytes:.0f} MB at most")
