"""Starting the mock, and running the real command line against it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tarebench.tasks import new

HERE = Path(__file__).parent
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "CLAUDE"))
} | {"ANTHROPIC_API_KEY": "dummy"}


@contextmanager
def mock(commands: int, *last: str) -> Iterator[str]:
    with subprocess.Popen(
        [sys.executable, HERE / "mock.py", str(commands), *last], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def tarebench(url: str, folder: Path, tasks: int, repeats: int, *overrides: str) -> list[str]:
    """The command for two arms on copies of the template task."""
    for number in range(tasks):
        if not (task := folder / f"suite{tasks}/task{number}").exists():
            new.from_template(task)
    fixed = "+experiment=quickstart arms.truncate=null provider=anthropic budget_usd=1000"
    own = [f"provider.base_url={url}", f"suite.path={folder}/suite{tasks}", f"repeats={repeats}"]
    return [sys.executable, "-m", "tarebench", "run", *fixed.split(), *own, *overrides]
