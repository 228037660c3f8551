"""Times our SWE-bench grader against the stock one, on gold patches, one instance at a time.

python benchmarks/grading.py ROWS.jsonl
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tarebench.core.task import Task
from tarebench.grading import GRADERS
from tarebench.sandbox import SANDBOXES
from tarebench.tasks import SUITES

SPEC = {"kind": "swebench"}


def stock(rows: Path, run: str) -> tuple[float, set[str]]:
    """One run of the shipped command, so its imports are paid once, as ours are."""
    command = [sys.executable, "-m", "swebench.harness.run_evaluation", "--dataset_name", str(rows.resolve())]
    command += ["--predictions_path", "gold", "--max_workers", "1", "--run_id", run]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        reports = [json.loads(file.read_text()) for file in Path(folder).rglob("report.json")]
    return seconds, {name for report in reports for name, result in report.items() if result["resolved"]}


def ours(tasks: list[Task], run: str) -> tuple[float, float, set[str]]:
    with closing(SANDBOXES.build({"kind": "docker"})) as sandboxes, closing(GRADERS.build(SPEC)) as grader:
        sandboxes.start(run, tasks)
        for task in tasks:
            # Pulls the image, which neither grader should be timed on.
            with sandboxes.open(task):
                pass
        began = time.perf_counter()
        grader.start(sandboxes)
        ready = time.perf_counter()
        solved = {
            task.id for task in tasks if grader.grade(task, task.answers["patch"].encode(), sandboxes).solved
        }
        return ready - began, time.perf_counter() - ready, solved


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    rows = parser.parse_args().rows
    tasks = SUITES.build({"kind": "swebench", "name": "rows", "path": rows, "grader": SPEC}).load()
    run = f"benchmark-{secrets.token_hex(4)}"
    start, warm, solved = ours(tasks, run)
    load = os.getloadavg()[0]
    shipped, resolved = stock(rows, run)
    count = len(tasks)
    print(f"{count} instances, {os.cpu_count()} cores")
    print(f"load: {load:.1f} after ours, {os.getloadavg()[0]:.1f} after stock")
    print(f"stock: {shipped:6.1f} s, {shipped / count:4.1f} s each, {len(resolved)} resolved")
    print(f"ours:  {warm:6.1f} s, {warm / count:4.1f} s each, {len(solved)} resolved, start {start:.1f} s")
    print(f"ours / stock: {warm / shipped:.2f} warm, {(start + warm) / shipped:.2f} with the start")
    print(
        "The verdicts are the same."
        if solved == resolved
        else f"Verdicts differ: {sorted(solved ^ resolved)}"
    )
    return int(solved != resolved)


if __name__ == "__main__":
    sys.exit(main())
