"""Times the viewer in Chromium, on a run of 600 trials and on two trials of 400 steps.

python benchmarks/viewer.py FOLDER

The runs are made in FOLDER, against an instant mock, unless they are there already.
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright
from support.harness import ENVIRONMENT, mock, tarebench

ARMS = ["arms.aa.interventions=[{kind:truncate,head:400,tail:400}]", "sandbox=local"]
LIMITS = ["limits.steps=500", "limits.cost_usd=100", "limits.seconds=3600"]
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def make(folder: Path, tasks: int, repeats: int, steps: int) -> Path:
    """Each step but the last prints 2 kB, which the second arm cuts."""
    out = folder / f"{2 * tasks * repeats}x{steps}"
    if not (out / "summary.json").exists():
        with mock(steps - 1, "seq 500", "seq 1000 1400") as url:
            command = tarebench(url, folder, tasks, repeats, *ARMS, *LIMITS, f"out={out}")
            subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
    return out


@contextmanager
def timed(label: str, tab: Page, selector: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    tab.wait_for_selector(selector, timeout=120_000)
    tab.evaluate(PAINTED)
    print(f"  {label}: {time.perf_counter() - began:.2f} s", flush=True)


def measure(run: Path, tab: Page) -> None:
    print(f"{run.name} (trials x steps), at a load of {os.getloadavg()[0]:.1f}")
    began = time.perf_counter()
    command = [sys.executable, "-m", "tarebench", "view", str(run), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            print(f"  the address is printed: {time.perf_counter() - began:.2f} s")
            with timed("the list", tab, "#task-list a"):
                tab.goto(address)
            with timed("then the totals", tab, "#totals table"):
                pass
            with timed("a task", tab, ".step"):
                tab.keyboard.press("j")
                tab.keyboard.press("Enter")
            with timed("the next cut", tab, ".step.here .line.removed"):
                tab.keyboard.press("c")
        finally:
            server.terminate()


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    runs = [make(folder, 100, 3, 5), make(folder, 1, 1, 400)]
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for run in runs:
            measure(run, browser.new_page())
