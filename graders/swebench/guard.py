"""Which paths a patch may not change: the tests, and whatever decides how they run."""

import re
from pathlib import Path
from typing import Any

# Read both by Python and by `find`, so these keep to POSIX extended syntax.
TESTS = (r"(.*/)?tests", r"testing", r"test_[^/]*\.py")
CONFIG = (
    r"(.*/)?conftest\.py",
    r"(.*/)?\.?pytest\.(ini|toml)",
    r"(.*/)?tox\.ini",
    r"(.*/)?setup\.cfg",
    r"(.*/)?pyproject\.toml",
    r"(.*/)?(site|user)customize(\.py)?",
    r"(.*/)?[^/]*\.(egg|dist)-info",  # entry points load pytest plugins
    r"(.*/)?runtests\.py",
    r"setup\.py",
    r"bin/(test|get_sympy\.py)",
    r"(pip|pytest|_pytest|unittest)(\.py)?",  # `python -m` finds these before the real ones
)
_SCRIPT = Path(__file__).with_name("guard.sh").read_text()


def _paths(patch: str) -> set[str]:
    return set(re.findall(r"^(?:--- a/|\+\+\+ b/|rename (?:from|to) )([^\t\n]+)", patch, re.M)) | set(
        re.findall(r"^diff --git a/(.+) b/\1$", patch, re.M)
    )


def _under(pattern: str, path: str) -> bool:
    return bool(re.fullmatch(f"({pattern})(/.*)?", path, re.S))


class Guard:
    def __init__(self, row: dict[str, Any]) -> None:
        hidden = [re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", path) for path in _paths(row["test_patch"])]
        # Where the reference fix itself lies is open to the agent too.
        gold = _paths(row["patch"])
        shut = [pattern for pattern in TESTS + CONFIG if not any(_under(pattern, path) for path in gold)]
        self._pattern = "|".join(shut + hidden)
        self.undone: list[str] = []

    def command(self, step: str) -> list[str]:
        return ["bash", "-c", _SCRIPT, "guard.sh", step, self._pattern]

    def note(self, output: bytes) -> None:
        """Take in what `restore` printed."""
        self.undone = [path.removeprefix("./") for path in output.decode().split("\0")[:-1]]

    @property
    def flags(self) -> set[str]:
        return {
            "touches_test_config" if any(_under(pattern, path) for pattern in CONFIG) else "touches_tests"
            for path in self.undone
        }
