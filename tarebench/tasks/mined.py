"""How a mined suite is stored: <task>/{task.yaml, tests.json}, _trees/ and _environments/<name>/."""

import base64
import hashlib
import json
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.kit import contents
from tarebench.core.models import Frozen, Stored, digest, read_yaml, validate
from tarebench.core.task import Solution, Task, Tree
from tarebench.sandbox.trees import Trees

TreeId = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]


class Environment(Frozen):
    """Where a task's tests run, and how. With neither `image` nor a Dockerfile, in any sandbox."""

    image: str | None = None
    recipe: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    """A folder in _environments/. If it holds a Dockerfile, the image is built from it."""
    workdir: str = "/workspace"
    prelude: str = ""
    """Shell lines run before each command, the agent's too."""
    setup: str = ""
    """Shell lines run once in each new workspace, with no network."""
    runner: str
    """What runs the tests at grading, and reports on each."""
    test_command: str
    """What the agent is told to run."""
    grade_command: str | None = None
    """What is run at grading, in place of the runner's own command."""


class MinedTask(Stored):
    """The contents of task.yaml."""

    prompt: str = Field(min_length=1)
    prompt_by: str = ""
    """Who wrote the prompt: the commit's message, a model, or you."""
    prompt_flags: tuple[str, ...] = ()
    category: str = ""
    commit: str = ""
    """Where the task came from. Nothing needs that commit to exist."""
    date: str = ""
    base_tree: TreeId
    fixed_tree: TreeId
    """The reference is all that differs from `base_tree`, but for `hidden`."""
    hidden: tuple[str, ...]
    """The test files that differ. At grading they become as in `fixed_tree`, or are deleted."""
    environment: Environment
    protect: tuple[str, ...] = ()
    """Further patterns of test configuration, whose changes are left out at grading."""


class NamedTests(Stored):
    """The contents of tests.json. A trial is solved when all of them are seen to pass."""

    fail_to_pass: tuple[str, ...] = ()
    pass_to_pass: tuple[str, ...] = ()


def is_task(folder: Path) -> bool:
    return (folder / "tests.json").is_file() and not (folder / "hidden").is_dir()


class MinedSuite:
    """Reads and writes the folder. `FolderSuite` loads it as it does any folder of tasks."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.trees = Trees(self.folder / "_trees")

    def specs(self) -> dict[str, MinedTask]:
        folders = (path for path in sorted(self.folder.glob("[!_.]*")) if is_task(path))
        return {path.name: read_yaml(MinedTask, path / "task.yaml") for path in folders}

    def tests(self, name: str) -> NamedTests:
        path = self.folder / name / "tests.json"
        try:
            return validate(NamedTests, json.loads(path.read_bytes()), str(path))
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"Cannot read {path}: {error}") from None

    def add_recipe(self, source: Path) -> str:
        """Copy in a folder from which an environment is made, and return its name for `recipe`."""
        name = _hash_files(source)[:12]
        target = self.folder / "_environments" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            draft = Path(shutil.copytree(source, Path(scratch, name)))
            try:
                draft.rename(target)
            except OSError:
                if not target.is_dir():
                    raise
        return name

    def write(self, name: str, spec: MinedTask, tests: NamedTests) -> None:
        """Add a task, whole or not at all, or replace its files."""
        stated = {"schema": spec.version} | spec.model_dump(mode="json", exclude_defaults=True)
        files = {
            "task.yaml": yaml.dump(stated, Dumper=_Readable, sort_keys=False, allow_unicode=True, width=110),
            "tests.json": json.dumps(tests.model_dump(mode="json"), indent=0) + "\n",
        }
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            draft, target = Path(scratch, "task"), self.folder / name
            draft.mkdir()
            for file, text in files.items():
                (draft / file).write_text(text, encoding="utf-8")
                if target.is_dir():
                    (draft / file).replace(target / file)
            if not target.is_dir():
                draft.rename(target)

    def compact(self) -> None:
        """Drop the trees and recipes that no task uses, and put the trees in one pack."""
        specs = self.specs().values()
        self.trees.keep_only(tree for spec in specs for tree in (spec.base_tree, spec.fixed_tree))
        used = {spec.environment.recipe for spec in specs}
        for recipe in self.folder.glob("_environments/*/"):
            if recipe.name not in used:
                shutil.rmtree(recipe)

    def load(self, name: str) -> Task:
        spec, tests = read_yaml(MinedTask, self.folder / name / "task.yaml"), self.tests(name)
        if not tests.fail_to_pass:
            raise InputError(f"{self.folder / name / 'tests.json'} names no test under fail_to_pass.")
        return self.task(name, spec, tests)

    def task(self, name: str, spec: MinedTask, tests: NamedTests | None = None) -> Task:
        """The task that `spec` describes. A candidate, whose tests are not yet known, need not be written."""
        environment, tests = spec.environment, tests or NamedTests()
        recipe = self.folder / "_environments" / environment.recipe if environment.recipe else None
        if recipe and not recipe.is_dir():
            raise InputError(f"The task {name} needs {recipe}. Copy the suite's whole folder.")
        changes = self.trees.changes(spec.base_tree, spec.fixed_tree)
        fix = {path: how for path, how in changes.items() if path not in spec.hidden}
        # What only describes the task is left out, so that clearing a flag breaks no lock.
        notes = {"prompt_by", "prompt_flags", "commit", "date"}
        stated = spec.model_dump(mode="json", exclude=notes, exclude_defaults=True)
        return Task(
            id=name,
            prompt=spec.prompt,
            prompt_flags=spec.prompt_flags,
            category=spec.category,
            digest=digest([stated, tests.fail_to_pass, tests.pass_to_pass, recipe and _hash_files(recipe)]),
            image=environment.image,
            build=recipe if recipe and (recipe / "Dockerfile").is_file() else None,
            workdir=environment.workdir,
            tree=Tree(store=self.trees.folder, id=spec.base_tree),
            setup=environment.setup,
            prelude=environment.prelude,
            test_command=environment.test_command,
            answers={
                "fixed_tree": spec.fixed_tree,
                "hidden_files": [path for path in spec.hidden if changes.get(path) != "D"],
                "deleted_files": [path for path in spec.hidden if changes.get(path) == "D"],
                "fix_files": list(fix),
                "protect": spec.protect,
            }
            | environment.model_dump(include={"runner", "grade_command"})
            | tests.model_dump(include={"fail_to_pass", "pass_to_pass"}),
            solution=Solution(
                script=_apply_command(self.reference(spec)),
                files=tuple(path for path, how in fix.items() if how == "M"),
            ),
        )

    def reference(self, spec: MinedTask) -> bytes:
        """The real fix, as a patch."""
        return self.trees.patch(spec.base_tree, spec.fixed_tree, leave_out=spec.hidden)


class _Readable(yaml.SafeDumper):
    """Writes text of several lines as a block, which people can edit."""

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _hash_files(folder: Path) -> str:
    return digest(
        {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in contents(folder).items()}
    )


def _apply_command(patch: bytes) -> str:
    """A shell command that applies the patch, readably if it is plain text."""
    text = patch.decode(errors="replace")
    plain = not any(character in text for character in "\0\r\ufffd")
    source = (
        f"printf %s {shlex.quote(text)}" if plain else f"echo {base64.b64encode(patch).decode()} | base64 -d"
    )
    return f"{source} | git apply --whitespace=nowarn -"
