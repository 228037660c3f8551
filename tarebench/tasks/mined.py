"""How a mined suite is stored: <task>/{task.yaml, tests.json}, _trees/ and _environments/<name>.yaml."""

import base64
import json
import shlex
import tempfile
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.models import Stored, digest, read_yaml, validate
from tarebench.core.recipe import Environment, Recipe
from tarebench.core.task import Solution, Task, Tree
from tarebench.sandbox.runners import Runner
from tarebench.sandbox.trees import Trees

TreeId = Annotated[str, Field(pattern=r"^([0-9a-f]{40}|[0-9a-f]{64})$")]


class StoredRecipe(Stored):
    """The contents of a file in _environments/."""

    recipe: Recipe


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
    runner: Runner
    environment: str | None = Field(default=None, pattern=r"^\w[\w.-]*$")
    """The name of a recipe. With none, the task runs in the default sandbox."""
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

    def recipes(self) -> dict[str, Recipe]:
        paths = sorted(self.folder.glob("_environments/*.yaml"))
        return {path.stem: read_yaml(StoredRecipe, path).recipe for path in paths}

    def add_environment(self, environment: Environment) -> str:
        """Store a recipe and its tree unless they are there, and return the name that tasks give."""
        recipe = environment.recipe
        path = self.folder / "_environments" / f"{recipe.name}.yaml"
        if not path.exists():
            self.trees.add(environment.repository, recipe.tree)
            path.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                Path(scratch, "draft").write_text(_yaml(StoredRecipe(recipe=recipe)), encoding="utf-8")
                Path(scratch, "draft").replace(path)
        return recipe.name

    def write(self, name: str, spec: MinedTask, tests: NamedTests) -> None:
        """Add a task, whole or not at all, or replace its files."""
        files = {
            "task.yaml": _yaml(spec),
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
        specs, recipes = self.specs().values(), self.recipes()
        used = {spec.environment for spec in specs}
        for name in recipes.keys() - used:
            (self.folder / "_environments" / f"{name}.yaml").unlink()
        trees = [tree for spec in specs for tree in (spec.base_tree, spec.fixed_tree)]
        self.trees.keep_only([*trees, *(recipe.tree for name, recipe in recipes.items() if name in used)])

    def load(self, name: str) -> Task:
        spec, tests = read_yaml(MinedTask, self.folder / name / "task.yaml"), self.tests(name)
        if not tests.fail_to_pass:
            raise InputError(f"{self.folder / name / 'tests.json'} names no test under fail_to_pass.")
        return self.task(name, spec, tests)

    def task(self, name: str, spec: MinedTask, tests: NamedTests | None = None) -> Task:
        """The task that `spec` describes. A candidate, whose tests are not yet known, need not be written."""
        tests, recipe = tests or NamedTests(), None
        if spec.environment:
            recipe = read_yaml(
                StoredRecipe, self.folder / "_environments" / f"{spec.environment}.yaml"
            ).recipe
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
            digest=digest(
                [
                    stated,
                    tests.fail_to_pass,
                    tests.pass_to_pass,
                    recipe and recipe.model_dump(exclude_defaults=True),
                ]
            ),
            environment=recipe and Environment(recipe=recipe, repository=self.trees.folder),
            tree=Tree(store=self.trees.folder, id=spec.base_tree),
            test_command=spec.runner.test_command,
            answers={
                "fixed_tree": spec.fixed_tree,
                "hidden_files": [path for path in spec.hidden if changes.get(path) != "D"],
                "deleted_files": [path for path in spec.hidden if changes.get(path) == "D"],
                "fix_files": list(fix),
                "protect": spec.protect,
                "runner": spec.runner.model_dump(),
            }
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


def _yaml(stored: Stored) -> str:
    stated = {"schema": stored.version} | stored.model_dump(mode="json", exclude_defaults=True)
    return yaml.dump(stated, Dumper=_Readable, sort_keys=False, allow_unicode=True, width=110)


def _apply_command(patch: bytes) -> str:
    """A shell command that applies the patch, readably if it is plain text."""
    text = patch.decode(errors="replace")
    plain = not any(character in text for character in "\0\r\ufffd")
    source = (
        f"printf %s {shlex.quote(text)}" if plain else f"echo {base64.b64encode(patch).decode()} | base64 -d"
    )
    return f"{source} | git apply --whitespace=nowarn -"
