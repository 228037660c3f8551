"""The stored form of a mined suite."""

import random
import shutil
from contextlib import closing

import pytest

from tarebench.core.errors import InputError
from tarebench.core.recipe import Environment, Recipe
from tarebench.sandbox import SANDBOXES
from tarebench.tasks import SUITES
from tarebench.tasks.mined import MinedSuite, NamedTests
from tests.support.mined import add_task, commit, git

NOISE = random.Random(0).randbytes(100_000)
BEFORE = {
    ".gitattributes": "kept export-ignore\nkept export-subst\n",
    "kept": "$Format:%H$",
    "noise": NOISE,
    "old name": "same\n",
    "dos": "a\r\nb\r\n",
    "test_old.py": "",
}
FIX = {"old name": None, "né [w]": "same\n", "dos": "a\r\nc\r\n", "image": b"\0\xff", "latin": b"\xe9\n"}


def load(folder):
    spec = {"kind": "folder", "name": "own", "path": folder, "grader": {"kind": "hidden_tests"}}
    return SUITES.build(spec).load()


@pytest.fixture
def suite(tmp_path):
    commit(tmp_path / "repo", BEFORE)
    commit(tmp_path / "repo", FIX | {"test_old.py": None, "test_new.py": "secret"})
    add_task(tmp_path / "suite", tmp_path / "repo", fail_to_pass=["a"])
    return MinedSuite(tmp_path / "suite")


def test_a_suite_works_elsewhere_without_its_repository_and_shows_no_later_file(suite, tmp_path):
    [here] = load(suite.folder)
    commit(suite.folder, {})
    git(tmp_path, "clone", "-q", "suite", "elsewhere")
    shutil.rmtree(tmp_path / "repo")
    shutil.rmtree(suite.folder)
    [task] = load(tmp_path / "elsewhere")
    assert task.digest == here.digest == load(tmp_path / "elsewhere" / "fix")[0].digest
    with closing(SANDBOXES.build({"kind": "local"})) as sandboxes, sandboxes.open(task) as sandbox:

        def files():
            names = sandbox.run("find . -type f -printf '%P\\n'").text.splitlines()
            return {name: sandbox.run(f"cat '{name}'").output for name in names}

        def encoded(files):
            return {
                name: v.encode() if isinstance(v, str) else v for name, v in files.items() if v is not None
            }

        assert files() == encoded(BEFORE)
        assert sandbox.run(task.solution.script).status == 0
        assert files() == encoded(BEFORE | FIX)


def test_files_are_stored_once_and_unused_trees_are_dropped(suite, tmp_path):
    def size():
        return sum(path.stat().st_size for path in suite.trees.folder.glob("pack/*"))

    commit(tmp_path / "repo", {"dos": "later", "test_new.py": "later"})
    add_task(suite.folder, tmp_path / "repo", "later", fail_to_pass=["b"])
    commit(tmp_path / "repo", {"rejected": NOISE[::-1]})
    suite.trees.add(tmp_path / "repo", "HEAD")
    before = load(suite.folder)
    assert 200_000 < size() < 210_000
    suite.compact()
    suite.compact()
    assert size() < 110_000
    assert load(suite.folder) == before


def test_the_digest_covers_what_decides_a_trial_and_no_more(suite, tmp_path):
    spec, tests = suite.specs()["fix"], suite.tests("fix")

    def digest(tests=tests, **changed):
        suite.write("fix", spec.model_copy(update=changed), tests)
        return suite.load("fix").digest

    recipe = Recipe(language="python", install="pip install a", tree=spec.base_tree, key="k")
    built = suite.add_environment(Environment(recipe=recipe, repository=tmp_path / "repo"))
    digests = [
        digest(),
        digest(prompt="Other"),
        digest(NamedTests(fail_to_pass=["b"])),
        digest(environment=built),
    ]
    suite.compact()
    assert suite.load("fix").environment.recipe == recipe
    stored = suite.folder / "_environments" / f"{built}.yaml"
    stored.write_text(stored.read_text().replace("install a", "install b"))
    assert len({*digests, suite.load("fix").digest}) == 5
    assert digest(prompt_flags=("thin",), prompt_by="me") == digests[0]


def test_a_task_copied_without_its_trees_says_so(suite):
    shutil.rmtree(suite.trees.folder)
    with pytest.raises(InputError, match="Copy the suite's whole folder"):
        load(suite.folder)
