"""Starting a task folder: from a template, or from a commit that fixed something."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.sandbox.runners import Name, Runner
from tarebench.tasks.mining.paths import is_test

MAX_TREE_BYTES = 200 << 20


def from_template(folder: Path) -> None:
    _refuse_existing(folder)
    shutil.copytree(shipped("suites", "_template"), folder, ignore=shutil.ignore_patterns("__pycache__"))


def from_commit(folder: Path, repository: Path, commit: str) -> list[str]:
    """The parent is the workspace, the changed tests are hidden, and the rest is the reference.

    Returns the hidden files. The repository is only read.
    """
    _refuse_existing(folder)

    def git(*arguments: str, problem: str) -> bytes:
        done = subprocess.run(["git", "-C", str(repository), *arguments], capture_output=True)
        if done.returncode:
            raise InputError(problem)
        return done.stdout

    git("rev-parse", "--git-dir", problem=f"{repository} is not a git repository. Name one with --repo.")
    find = ("rev-parse", "--verify", "--end-of-options")
    fix = (
        git(*find, f"{commit}^{{commit}}", problem=f"There is no commit {commit!r} in {repository}.")
        .decode()
        .strip()
    )
    unreadable = f"The parent of {commit} cannot be read. In a shallow clone, run: git fetch --unshallow"
    repository = Path(git("rev-parse", "--absolute-git-dir", problem=unreadable).decode().strip())

    def changed(kinds: str) -> list[str]:
        names = git(
            "diff",
            "--name-only",
            "--no-renames",
            "-z",
            f"--diff-filter={kinds}",
            f"{fix}^",
            fix,
            problem=unreadable,
        )
        return names.decode(errors="surrogateescape").split("\0")[:-1]

    hidden = [name for name in changed("d") if is_test(name)]
    solution = [name for name in changed("d") if name not in hidden]
    removed = [name for name in changed("D") if not is_test(name)]
    if not hidden or not (solution or removed):
        lacking = "changes nothing but tests" if hidden else "adds or changes no test"
        raise InputError(f"The commit {commit} {lacking}. Choose one that has both a fix and a test for it.")
    sizes = git("ls-tree", "-rl", fix, problem=unreadable).splitlines()
    if sum(int(size) for line in sizes if (size := line.split()[3]).isdigit()) > MAX_TREE_BYTES:
        raise InputError("The repository holds over 200 MiB. Put it in an image, and name that in task.yaml.")

    spec: Json = {
        "schema": 1,
        "prompt": git("log", "-1", "--format=%B", fix, problem=unreadable).decode(errors="replace").strip()
        + "\n",
    }
    listed = git("ls-tree", "--name-only", fix, problem=unreadable).splitlines()
    package = git("show", f"{fix}:package.json", problem=unreadable) if b"package.json" in listed else b""
    spec |= _how_tests_run(hidden, package.decode(errors="replace"))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        draft = Path(scratch, "task")
        for part, revision, names in (
            ("repo", f"{fix}^", None),
            ("hidden", fix, hidden),
            ("solution", fix, solution),
        ):
            _check_out(repository, revision, names, draft / part)
        text = yaml.safe_dump(
            spec | ({"remove": removed} if removed else {}), sort_keys=False, allow_unicode=True
        )
        (draft / "task.yaml").write_text(text, encoding="utf-8")
        draft.rename(folder)
    return hidden


def _how_tests_run(hidden: list[str], package: str) -> Json:
    """The keys of task.yaml for these test files, given the text of package.json."""
    if any(name.endswith(".py") for name in hidden):
        return {
            "test_command": "python -m pytest -q --continue-on-collection-errors",
            "runner": "pytest",
            "required": "passing_with_reference",
        }
    signs: dict[Name, bool] = {
        "go": True,
        "vitest": '"vitest' in package,
        "jest": '"jest' in package,
        "mocha": '"mocha' in package,
        "node": "--test" in package,
    }
    for runner in (Runner(name=name) for name, found in signs.items() if found):
        if runner.select(hidden):
            return {"test_command": runner.test_command, "runner": runner.name}
    return {"grade_command": "make test"}


def _check_out(git_dir: Path, revision: str, names: list[str] | None, target: Path) -> None:
    """Through an index of our own: `git archive` leaves out what is marked export-ignore, often tests."""
    target.mkdir(parents=True)
    index = target.with_suffix(".index").resolve()
    git = ["git", f"--git-dir={git_dir}", f"--work-tree={target.resolve()}", "-c", "core.autocrlf=false"]
    environment = {**os.environ, "GIT_INDEX_FILE": str(index)}
    for arguments in (
        ["read-tree", revision],
        ["checkout-index", *(["--all"] if names is None else ["--", *names])],
    ):
        done = subprocess.run([*git, *arguments], cwd=target, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"git could not read {revision}: {done.stderr.strip()}")
    index.unlink()


def _refuse_existing(folder: Path) -> None:
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name.")
