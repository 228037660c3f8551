"""`tasks mine` from a made-up history to a report, in Python, JavaScript and Go."""

import io
import json
import shlex
import shutil
import zipfile
from base64 import b64encode
from contextlib import chdir, redirect_stderr, redirect_stdout
from hashlib import sha256
from types import SimpleNamespace

import pytest

from tarebench.cli import main
from tarebench.grading.hidden import HiddenTests
from tarebench.sandbox import SANDBOXES
from tarebench.tasks.mined import MinedSuite
from tarebench.tasks.mining.journal import Journal
from tests.support.history import History
from tests.support.toolchains import stand_in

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


def test_javascript_in_docker(docker, cli, tmp_path):
    stand_in(docker, "node")
    test = "const test = require('node:test'), assert = require('assert');\n"
    test += "test('loads', () => {});\ntest('on Windows', {skip: process.platform !== 'win32'}, () => {});\n"
    start = {"package.json": '{"name": "sum", "scripts": {"test": "node --test"}}', "test/sum.test.js": test}
    with History(tmp_path / "repo", start) as history:
        test += "test('adds', () => assert.equal(require('../lib/sum')(1, 2), 3));\n"
        history.commit("Add", {"lib/sum.js": "module.exports = (a, b) => a + b;\n", "test/sum.test.js": test})
    done = cli("tasks", "mine", "repo", "--out", "suite", "sandbox=docker", "--runs=2")
    assert done.code == 0, done.err
    [(task, tests, _)] = by_commit(tmp_path / "suite").values()
    assert [
        [name.rpartition("::")[2] for name in names] for names in (tests.fail_to_pass, tests.pass_to_pass)
    ] == [
        ["adds"],
        ["loads"],
    ]
    early_exit = new_file("lib/sum.js", "process.exit(0);")
    assert not HiddenTests(kind="hidden_tests").grade(task, early_exit, docker).solved


def test_go_in_docker_with_a_dependency_that_is_later_dropped(docker, cli, tmp_path, monkeypatch):
    stand_in(docker, "go")
    versions, module = tmp_path / "proxy/example.test/two/@v", "module example.test/two\n"
    versions.mkdir(parents=True)
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    (versions / "v1.0.0.mod").write_text(module)
    files = {"go.mod": module, "two.go": "package two\nconst N = 2\n"}
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"example.test/two@v1.0.0/{name}", text)
    monkeypatch.setenv("GOPROXY", f"file://{tmp_path}/proxy")
    monkeypatch.setenv("GOSUMDB", "off")

    def version(n, code):
        test = f'package m\nimport "testing"\nfunc TestN(t *testing.T) {{ if N != {n} {{ t.Fail() }} }}\n'
        return {"m.go": f"package m\n{code}\n", "m_test.go": test}

    alone = "module example.test/m\ngo 1.21\n"
    sums = [
        f"example.test/two v1.0.0 {go_hash({f'example.test/two@v1.0.0/{k}': v for k, v in files.items()})}\n",
        f"example.test/two v1.0.0/go.mod {go_hash({'go.mod': module})}\n",
    ]
    needing = {"go.mod": alone + "require example.test/two v1.0.0\n", "go.sum": "".join(sums)}
    with History(tmp_path / "repo", {"go.mod": alone, **version(1, "const N = 1")}) as history:
        history.commit("Use two", needing | version(2, 'import "example.test/two"\nconst N = two.N'))
        history.commit("Drop two", {"go.mod": alone, "go.sum": None, **version(3, "const N = 3")})
    done = cli("tasks", "mine", "repo", "--out", "suite", "sandbox=docker", "--runs=2", "--json")
    assert done.code == 0, done.err
    found = json.loads(done.out)
    assert (len(found["tasks"]), found["environments"]) == (2, 2), done.err


def go_hash(files):
    lines = "".join(f"{sha256(text.encode()).hexdigest()}  {name}\n" for name, text in sorted(files.items()))
    return "h1:" + b64encode(sha256(lines.encode()).digest()).decode()
