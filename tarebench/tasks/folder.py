"""Suites of task folders: <task>/{task.yaml, repo/, hidden/, solution/}."""

import base64
import shlex
import sys
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.core.models import Stored, digest, file_sha256, read_yaml
from tarebench.core.task import Solution, Task
from tarebench.sandbox.runners import Name, Runner
from tarebench.tasks import mined
from tarebench.tasks.base import Suite


class TaskFile(Stored):
    """The contents of task.yaml."""

    prompt: str = Field(min_length=1)
    category: str = ""
    labelled_by: str = ""
    """Who chose the category."""
    test_command: str | None = None
    base: Path | None = None
    """A codebase that several tasks share. `repo/` is laid over it."""
    remove: tuple[str, ...] = ()
    """Files that the reference solution deletes."""
    image: str | None = None
    runner: Literal["unittest"] | Name = "unittest"
    program: str = ""
    """How a runner that reports on each test is started, if not in the usual way."""
    required: Literal["all", "passing_with_reference"] = "all"
    """Which of pytest's tests must pass. In other languages it is those that pass with the reference."""
    grade_command: str | None = None
    """In place of `runner`, for other languages: the task is solved if this exits 0."""
    protect: tuple[str, ...] = ()
    """Further patterns of test configuration, whose changes are left out at grading."""


class FolderSuite(Suite):
    """A suite with one folder per task."""

    def read(self) -> list[Task]:
        folder = (self.path or shipped("suites", self.name)).expanduser().resolve()
        if not folder.is_dir():
            raise InputError(f"There is no folder of tasks at {folder}. Set suite.path to one.")
        if (folder / "task.yaml").is_file():
            return [read_task(folder)]
        folders = [path for path in folder.iterdir() if path.is_dir() and path.name[0] not in "_."]
        # A mined suite keeps its starter experiment in conf/.
        return [read_task(path) for path in folders if path.name != "conf" or (path / "task.yaml").exists()]


def read_task(folder: Path) -> Task:
    if mined.is_task(folder):
        return mined.MinedSuite(folder.parent).load(folder.name)
    spec = read_yaml(TaskFile, folder / "task.yaml")
    if spec.base and not (folder / spec.base).is_dir():
        raise InputError(f"{folder / 'task.yaml'}: base names {spec.base}, which is not a folder.")
    layers = [path for path in (spec.base and folder / spec.base, folder / "repo") if path and path.is_dir()]
    workspace = {name: path for layer in layers for name, path in files_in(layer).items()}
    hidden, solution = files_in(folder / "hidden"), files_in(folder / "solution")
    tests = [name for name in hidden if any(map(PurePosixPath(name).match, ("test*.py", "*_test.py")))]
    runner = _runner(spec, folder, list(hidden), bool(solution or spec.remove))
    if not tests and not spec.grade_command and not runner:
        raise InputError(f"{folder} has no hidden tests: add hidden/test_hidden.py, or set grade_command.")
    hashes = [
        {name: file_sha256(path) for name, path in files.items()} for files in (workspace, hidden, solution)
    ]
    script = [f"rm -f -- {shlex.quote(name)}" for name in spec.remove]
    script += [write_command(name, path) for name, path in solution.items()]
    return Task(
        id=folder.name,
        prompt=spec.prompt,
        category=spec.category,
        digest=digest([spec.model_dump(mode="json", exclude={"base"}, exclude_defaults=True), hashes]),
        image=spec.image,
        layers=tuple(layers),
        prelude=_prelude(spec, [*workspace, *solution]),
        test_command=spec.test_command,
        answers={
            "hidden": [str(folder / "hidden")] if hidden else [],
            "hidden_files": list(hidden),
            "tests": tests,
            "solution": str(folder / "solution"),
            "fix_files": [*solution, *spec.remove],
            "runner": runner.model_dump() if runner else spec.runner,
        }
        | spec.model_dump(include={"grade_command", "protect"}),
        solution=Solution(
            script="\n".join(script), files=tuple(name for name in solution if name in workspace)
        )
        if script
        else None,
    )


def _runner(spec: TaskFile, folder: Path, hidden: list[str], has_reference: bool) -> Runner | None:
    """The runner whose report is read, if the task is graded by named tests."""
    where = folder / "task.yaml"
    if spec.runner in ("unittest", "pytest") and spec.required == "all" and not spec.program:
        return None
    if spec.runner == "unittest":
        raise InputError(f"{where}: `required` and `program` need another runner. Set `runner: pytest`.")
    if spec.grade_command:
        raise InputError(f"{where}: grade_command takes the place of a runner. To start one, use `program`.")
    if spec.runner == "junit" and not spec.program:
        raise InputError(f"{where}: `runner: junit` needs `program`, a command that writes JUnit XML.")
    if not has_reference:
        raise InputError(f"{folder} has no solution/, which shows which of the tests must pass.")
    runner = Runner(
        name=spec.runner, program=spec.program or ("python -m pytest" * (spec.runner == "pytest"))
    )
    if not runner.select(hidden):
        raise InputError(f"{folder / 'hidden'} has no tests that {spec.runner} runs.")
    return runner


def _prelude(spec: TaskFile, files: list[str]) -> str:
    """Let the agent's shell find what grading finds."""
    if spec.runner in ("jest", "vitest", "mocha"):
        return 'export PATH="$workspace/node_modules/.bin:$PATH:/node_modules/.bin"'
    sources = (name.split("/")[1] for name in files if name.startswith("src/") and name.endswith(".py"))
    modules = {name.removesuffix(".py") for name in sources}
    # A src/ that is itself a package is imported by that name, and one module may hide a standard one.
    if spec.grade_command or not modules or modules & {"__init__", *sys.stdlib_module_names}:
        return ""
    return 'export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$workspace/src"'


def files_in(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path for path in paths}


def write_command(name: str, path: Path) -> str:
    """A shell command that writes the file, readably if it is text."""
    data, target = path.read_bytes(), shlex.quote(f"./{name}")
    text = data.decode(errors="replace")
    binary = "\0" in text or "\ufffd" in text
    source = (
        f"echo {base64.b64encode(data).decode()} | base64 -d" if binary else f"printf %s {shlex.quote(text)}"
    )
    mode = f" && chmod +x {target}" if path.stat().st_mode & 0o100 else ""
    return f'mkdir -p "$(dirname {target})" && {source} > {target}{mode}'
