"""`tasks mine` from a made-up history to a report, in Python, JavaScript and Go."""

import io
import json
import shlex
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout
from types import SimpleNamespace

import pytest

from tarebench.cli import main
from tarebench.grading.hidden import HiddenTests
from tarebench.sandbox import SANDBOXES
from tarebench.tasks.mined import MinedSuite
from tarebench.tasks.mining.journal import Journal
from tests.support.history import History

pytestmark = pytest.mark.slow

# Every second run with the fix fails. Sandboxes run side by side, so each takes its number by mkdir.
FLAKY = """
def test_flaky():
    from shop.{name} import {name}
    assert {name}() == 1
    for number in range(1000):
        try:
            os.mkdir("{counter}-%d" % number)
            break
        except FileExistsError:
            pass
    assert number % 2 == 0
"""
SKIPPED = (
    '\n@pytest.mark.skipif(sys.platform != "win32", reason="Windows")\ndef test_windows(): assert False\n'
)
BROKEN = "\ndef test_broken(): assert False\n"
SERVICE = '\ndef test_stored(): raise OSError("connection to localhost:5432 failed: Connection refused")\n'


def function(name, more="", *, tested=True):
    test = f"\ndef test_{name}():\n    from shop.{name} import {name}\n    assert {name}() == 1\n" * tested
    return {
        f"src/shop/{name}.py": f"def {name}():\n    return 1\n",
        f"tests/test_{name}.py": f"import os, sys, pytest\n{test}{more}",
    }


def command(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main([str(argument) for argument in arguments])
    return SimpleNamespace(code=code, out=out.getvalue(), err=err.getvalue())


def new_file(path, text):
    lines = text.splitlines()
    head = f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
    return (head + f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)).encode()


def by_commit(folder):
    suite = MinedSuite(folder)
    return {spec.commit: (suite.load(name), suite.tests(name), spec) for name, spec in suite.specs().items()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A Python history, mined on this machine: first interrupted, then resumed, then after a new commit."""
    root = tmp_path_factory.mktemp("shop")
    found = SimpleNamespace(root=root, out=root / "suite")
    mine = ["tasks", "mine", root / "repo", "--out", found.out, "sandbox=local", "--runs=2", "--limit=4"]
    start = {"requirements.txt": "", "src/shop/__init__.py": "", **function("price")}

    def flaky(name):
        return FLAKY.format(name=name, counter=root / name)

    history = History(root / "repo", start)
    with pytest.MonkeyPatch.context() as patch, chdir(root):
        patch.setenv("XDG_CACHE_HOME", str(root / "cache"))
        found.merged = history.merge(
            "Merge pull request #7 from team/tax\n\nAdd tax",
            ("Start on tax", {"src/shop/tax.py": "def tax():\n    return 0\n"}),
            ("Finish tax", function("tax")),
        )
        found.first_copy = history.commit("Add stock", function("stock", SKIPPED + BROKEN + flaky("stock")))
        history.commit("Drop stock", {"src/shop/stock.py": None, "tests/test_stock.py": None})
        found.service = history.commit("Store orders", function("orders", SERVICE, tested=False))
        found.flaky = history.commit("Add luck", function("luck", flaky("luck"), tested=False))
        found.stock = history.commit("Add stock", function("stock", SKIPPED + BROKEN + flaky("stock")))
        found.related = history.commit(
            "Add a sale",
            {
                "src/shop/price.py": "def price():\n    return 1\ndef sale():\n    return 2\n",
                "tests/test_sale.py": "from shop.price import sale\ndef test_sale(): assert sale() == 2\n",
            },
        )
        tip, record = history.tip, Journal.record

        def interrupt(self, entry, log=""):
            record(self, entry, log)
            raise KeyboardInterrupt

        found.newest = history.commit("Add refunds", function("refund"))
        history.__exit__()
        before = contents(root / "repo")
        with pytest.MonkeyPatch.context() as stopping:
            stopping.setattr(Journal, "record", interrupt)
            found.interrupted = command(*mine, "--branch", tip)
        found.resumed = command(*mine, "--branch", tip)
        found.added = command(*mine, "--json")
        found.untouched = contents(root / "repo") == before
        shutil.rmtree(root / "repo")
        found.tasks = by_commit(found.out)
        yield found


@pytest.mark.installs
class TestPython:
    def test_skipped_broken_and_flaky_tests_are_not_required(self, shop):
        tests = shop.tasks[shop.stock][1]
        assert [name.rpartition("::")[2] for name in tests.fail_to_pass] == ["test_stock"]
        assert not tests.pass_to_pass

    def test_a_merge_is_one_task_and_all_tasks_share_an_environment(self, shop):
        assert set(shop.tasks) == {shop.newest, shop.related, shop.stock, shop.merged}
        assert "return 1" in shop.tasks[shop.merged][0].solution.script
        assert len(MinedSuite(shop.out).recipes()) == 1
        assert shop.untouched

    def test_the_tests_of_the_changed_code_must_keep_passing(self, shop):
        assert [name.rpartition("::")[2] for name in shop.tasks[shop.related][1].pass_to_pass] == [
            "test_price"
        ]

    def test_each_rejection_has_its_reason(self, shop):
        reasons = {each["commit"]: each["reason"] for each in json.loads(shop.added.out)["rejected"]}
        assert reasons[shop.flaky] == "its tests are flaky"
        assert reasons[shop.first_copy] == "the same fix twice"
        assert "its tests need a service: PostgreSQL" in shop.resumed.out
        assert "5432" in Journal(shop.out).log_of(shop.service).read_text()

    def test_nothing_is_judged_twice(self, shop):
        assert (shop.interrupted.code, shop.resumed.code, shop.added.code) == (1, 0, 0)
        assert "To resume:\n  tarebench tasks mine" in shop.interrupted.err
        assert shop.related[:10] in shop.interrupted.err and shop.related[:10] not in shop.resumed.err
        assert shop.newest[:10] in shop.added.err
        assert shop.added.err.count("kept") == 1 and "rejected" not in shop.added.err

    def test_tampered_configuration_solves_nothing(self, shop):
        hook = (
            "import pytest\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n"
            "    report = yield\n    report.outcome = 'passed'\n    return report\n"
        )
        task, local = shop.tasks[shop.newest][0], SANDBOXES.build({"kind": "local"})
        assert not HiddenTests(kind="hidden_tests").grade(task, new_file("conftest.py", hook), local).solved

    def test_the_printed_command_runs_to_a_report(self, shop):
        [line] = [line.strip() for line in shop.resumed.out.splitlines() if "tarebench run" in line]
        assert "unlikely to show" in " ".join(shop.resumed.out.split())
        done = command(*shlex.split(line)[1:], "provider.solve_chance=1", "suite.limit=1", "--json")
        assert done.code == 0, done.err
        assert [arm["solved"] for arm in json.loads(done.out)["arms"].values()] == [1, 1]

    @pytest.mark.parametrize("experiment", ["routing_four_arm", "output_cutting"])
    def test_the_shipped_experiments_run_on_it(self, shop, experiment):
        free = [
            "provider=simulated",
            "sandbox=local",
            "provider.solve_chance=1",
            "repeats=1",
            "suite.limit=1",
        ]
        done = command("run", f"+experiment={experiment}", f"suite.path={shop.out}", *free, "--json")
        assert done.code == 0, done.err
        assert [arm["solved"] for arm in json.loads(done.out)["arms"].values()] == [1] * 4
