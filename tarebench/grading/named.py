"""Grading by named tests: each must be seen to pass in the test runner's own report."""

import re
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tarebench.core.endings import Ending
from tarebench.core.task import Task, Tree
from tarebench.grading import guards
from tarebench.grading.base import Grade
from tarebench.sandbox import Sandbox, Sandboxes, changes
from tarebench.sandbox.runners import Report, Runner
from tarebench.sandbox.trees import Trees

_NAMES_SHOWN = 10
_TEST_SCRIPT = re.compile(r"(\b|_|run)tests?(\b|_)[^/]*\.\w+$|^\./\w*test\w*$")
# Through these, a patch could put code of its own in the place of the test framework.
_PYTEST = tuple(f"/{root}{name}" for root in ("", "src/") for name in ("pytest.py", "pytest/*", "pluggy.py"))
_GO = ("go.mod", "go.sum", "/vendor/github.com/*", "/vendor/modules.txt")
_STAND_INS = {"pytest": _PYTEST, "go": _GO, "junit": (*_PYTEST, *_GO)}


def runner_of(task: Task) -> Runner | None:
    """None for a task folder that is graded by its Python runner's count, or by an exit status."""
    runner = task.answers["runner"]
    return Runner(**runner) if isinstance(runner, dict) else None


def guard_of(task: Task) -> guards.Guard:
    answers, runner = task.answers, runner_of(task)
    fix, command = answers["fix_files"], answers.get("grade_command")
    # The language of a command is unknown, so it gets the patterns of all.
    kind = runner or Runner(name="junit" if command else "pytest")
    patterns = [*kind.configuration, *_STAND_INS.get(kind.name, ())]
    words = re.findall(r"[\w./-]+", command or kind.program)
    if task.solution:
        patterns += guards.support_folders(answers["hidden_files"], fix)
        scripts = (word.removeprefix("./") for word in words if _TEST_SCRIPT.search(word))
        patterns += [f"/{script}" for script in scripts if script not in fix]
        patterns += ["[Mm]akefile", "GNUmakefile"] if "make" in words else []
    if command:
        # Such a task may be to mend the build itself. Then that kind of file is the agent's to change.
        python = Runner(name="pytest").configuration
        for path in fix:
            if guards.changes_test_settings(path, _at_start(task, path), _fixed(task, path)):
                patterns = [each for each in patterns if each in python or not guards.matches(path, [each])]
    return guards.Guard(patterns, answers["protect"], fix, partial(_fixed, task))


def _fixed(task: Task, path: str) -> bytes | None:
    if task.tree:
        return Trees(task.tree.store).read(task.answers["fixed_tree"], path)
    file = Path(task.answers["solution"], path)
    return file.read_bytes() if file.is_file() else None


def _at_start(task: Task, path: str) -> bytes | None:
    files = [layer / path for layer in task.layers if (layer / path).is_file()]
    return files[-1].read_bytes() if files else None


def put_hidden(task: Task, sandbox: Sandbox) -> bool:
    """Lay the hidden tests over the workspace. False if something is in the way."""
    answers = task.answers
    if not task.tree:
        return sandbox.put(map(Path, answers["hidden"]))
    sandbox.run(shlex.join(["rm", "-rf", "--", *answers["deleted_files"], *answers["hidden_files"]]))
    return sandbox.put_tree(Tree(store=task.tree.store, id=answers["fixed_tree"]), answers["hidden_files"])


def run_hidden(task: Task, patch: bytes, sandboxes: Sandboxes, timeout: float = 300) -> Report | None:
    """Run a task's hidden tests on `patch`, in a new sandbox. None if the patch cannot be applied."""
    runner = runner_of(task)
    assert runner
    with sandboxes.open(task) as sandbox:
        if guard_of(task).apply(sandbox, patch) and put_hidden(task, sandbox):
            return runner.run(sandbox, task.answers["hidden_files"], timeout)
    return None


def run_reference(task: Task, sandboxes: Sandboxes, timeout: float) -> Report | None:
    """As `run_hidden`, on the reference as it would come out of an agent's sandbox."""
    assert task.solution
    with sandboxes.open(task) as sandbox:
        changes.begin(sandbox)
        sandbox.run(task.solution.script, timeout=600)
        patch = changes.take(sandbox)
    return run_hidden(task, patch, sandboxes, timeout) if patch else None


def grade(report: Report | None, required: Sequence[str]) -> Grade:
    if not report:
        return Grade(solved=False, ending=Ending.PATCH_FAILED)
    if report.timed_out:
        return Grade(solved=False, ending=Ending.TESTS_TIMEOUT, log=report.log)
    seen = {name: report.tests.get(name, "not run") for name in required}
    unmet = [f"{outcome}: {name}" for name, outcome in seen.items() if outcome != "passed"]
    count = f"{len(seen) - len(unmet)} of the {len(seen)} required tests passed."
    return Grade(solved=bool(seen) and not unmet, log="\n".join([report.log, *unmet[:_NAMES_SHOWN], count]))
