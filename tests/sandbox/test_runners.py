"""Each test runner's report, from the real runner wherever that is cheap."""

import json

import pytest

from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES, reports
from tarebench.sandbox.runners import Runner
from tests.support.toolchains import on_path


def run(tmp_path, runner, files, timeout=120):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    with SANDBOXES.build({"kind": "local"}).open(
        Task(id="t", prompt="", digest="", layers=[tmp_path])
    ) as box:
        return runner.run(box, list(files), timeout)


PYTEST = """
import pytest
class TestA:
    @pytest.mark.parametrize("n", ["a.b", "é"])
    def test_each(self, n): assert n == "é"
def test_here(): pytest.skip("not here")
@pytest.mark.xfail
def test_known(): assert 0
@pytest.fixture
def spoilt():
    yield
    raise OSError
def test_teardown(spoilt): pass
"""


@pytest.mark.slow
def test_pytest_goes_on_after_a_failure_and_a_file_that_does_not_import(tmp_path):
    files = {
        "app/pytest.ini": "[pytest]\naddopts = -x\n",
        "app/tests/test_a.py": PYTEST,
        "app/tests/test_b.py": "import missing",
        "app/tests/helper.py": "raise SystemExit",
    }
    assert run(tmp_path, Runner(name="pytest", folder="app"), files).tests == {
        "tests/test_a.py::TestA::test_each[a.b]": "failed",
        "tests/test_a.py::TestA::test_each[\\xe9]": "passed",
        "tests/test_a.py::test_here": "skipped",
        "tests/test_a.py::test_known": "skipped",
        "tests/test_a.py::test_teardown": "failed",
        "tests/test_b.py": "failed",
    }


NODE = """
const { describe, it, test } = require('node:test');
describe('a', () => { it('good', () => {}); it('bad', () => { throw 1; }); it.skip('away', () => {}); });
test('b', async t => { await t.test('good', () => {}); });
test('twice', () => { throw 1; });
test('twice', () => {});
"""


@pytest.mark.slow
def test_node_test_names_the_file_and_a_file_that_exits_passes_nothing(tmp_path, monkeypatch):
    on_path(monkeypatch, "node")
    files = {"a b.test.js": NODE, "exits.test.js": "process.exit(0)", "broken.test.js": "require('./no')"}
    assert run(tmp_path, Runner(name="node"), files).tests == {
        "a b.test.js::a > good": "passed",
        "a b.test.js::a > bad": "failed",
        "a b.test.js::a > away": "skipped",
        "a b.test.js::b > good": "passed",
        "a b.test.js::b": "passed",
        "a b.test.js::twice": "failed",
        "broken.test.js": "failed",
    }


def test_a_go_test_that_never_ends_has_failed():
    steps = [("run", "TestA"), ("run", "TestA/x"), ("skip", "TestA/x"), ("pass", "TestA"), ("run", "TestB")]
    events = [json.dumps({"Action": action, "Package": "m/p", "Test": test}) for action, test in steps]
    report = "\n".join(["go: warning", *events, '{"Action": "fail", "Package": "m/p"}']).encode()
    assert reports.merge(reports.go(report, [])) == {
        "m/p::TestA": "passed",
        "m/p::TestA/x": "skipped",
        "m/p::TestB": "failed",
    }


XML = """<?xml version="1.0"?><testsuite name="S"><testcase classname="C" name="a"/>
<testcase name="b"><error/></testcase><testcase name="c"><skipped/></testcase></testsuite>"""


@pytest.mark.parametrize(
    "command", ["cp case.txt {report}", "mkdir out; cp {files} out; cp case.txt out/1.xml #"]
)
def test_a_command_reports_through_the_xml_that_it_writes_and_no_other(tmp_path, command):
    files = {"case.txt": XML}
    (tmp_path / "planted.xml").write_text('<testsuite><testcase name="planted"/></testsuite>')
    tests = run(tmp_path, Runner(name="junit", program=command), files).tests
    assert tests == {"C::a": "passed", "S::b": "failed", "S::c": "skipped"}


@pytest.mark.parametrize("command", ["true", "echo '<testsuite><testc' >{report}", "sleep 9"])
def test_no_report_passes_no_test(tmp_path, command):
    slow = command == "sleep 9"
    report = run(tmp_path, Runner(name="junit", program=command), {"t": ""}, timeout=0.2 if slow else 60)
    assert (report.tests, report.timed_out) == ({}, slow)


@pytest.mark.parametrize(
    ("name", "files", "chosen"),
    [
        ("pytest", "tests/conftest.py tests/test_a.py tests/a.json tests/util.py", "tests/test_a.py"),
        ("jest", "t/__snapshots__/a.test.ts.snap t/fixtures/b.test.js t/a.test-d.ts", "t/a.test.ts"),
        ("mocha", "test/app.js test/helpers/b.js", "test/app.js"),
        ("go", "p/a_test.go p/testdata/x.txt tests/run.sh", "p/a_test.go p/testdata/x.txt"),
    ],
)
def test_helpers_and_data_are_not_run(name, files, chosen):
    assert Runner(name=name).select(files.split()) == chosen.split()
