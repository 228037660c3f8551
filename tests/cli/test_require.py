import json

import pytest

from tests.support.rows import Writer

GATE = "gates: [{name: half, require: [{metric: cost_per_solved_ratio, bound: value, at_most: 0.6}]}]"


@pytest.fixture
def analyze(cli, rows, tmp_path):
    def command(*arguments, **factors):
        rows(tasks=12, **factors).to_csv(tmp_path / "rows.csv", index=False)
        return cli("analyze", "rows.csv", "--control", "plain", "--margin", "0.4", *arguments)

    return command


def test_every_arm_must_be_adopted_unless_one_is_named(analyze):
    done = analyze("--require", "adopt", "--json", cut=0.5, dear=2)
    assert (done.code, done.err) == (3, "--require adopt is not met: dear against plain is rejected.\n")
    assert [each["decision"] for each in json.loads(done.out)["contrasts"]] == ["adopt", "reject"]
    assert analyze("--require", "adopt=cut", cut=0.5, dear=2).code == 0
    assert analyze("--require", "adopt=cat", cut=0.5).code == 2


def test_gates_must_exist_and_pass(analyze, tmp_path):
    (tmp_path / "design.yaml").write_text(GATE)
    assert analyze("--require", "gates", cut=0.5).code == 2
    assert analyze("--require", "gates", "--design", "design.yaml", cut=0.4).code == 0
    done = analyze("--require", "gates", "--design", "design.yaml", cut=0.9)
    assert done.code == 3 and 'the gate "half" fails for cut' in done.err


def test_an_unfinished_run_never_passes(cli, tmp_path):
    writer = Writer(tmp_path / "run", tasks=13, margin=0.4)
    writer.fill(writer.blocks[:-1])
    done = cli("analyze", "run", "--require", "adopt")
    assert done.code == 3 and "unfinished" in done.err
    writer.fill(writer.blocks[-1:])
    assert cli("report", "run", "--require", "adopt").code == 0


@pytest.mark.parametrize(
    "arguments",
    [
        "+experiment=quickstart --require gates",
        "+experiment=quickstart --require adopt=control",
        "+experiment=calibration --require adopt",
        "+experiment=quickstart --json --markdown",
        "+experiment=quickstart out=run --html run/calls.jsonl",
        "+experiment=quickstart --html .",
        "+experiment=quickstart out=...",
    ],
)
def test_bad_input_is_refused_before_a_run_begins(cli, tmp_path, arguments):
    assert cli("run", *arguments.split()).code == 2
    assert not list(tmp_path.iterdir())


def test_details_are_behind_full_and_a_page_has_them(analyze, tmp_path):
    assert "McNemar" not in analyze("--markdown", "--html", "new/page.html", cut=0.5).out
    assert "McNemar" in (tmp_path / "new/page.html").read_text()
    assert "McNemar" in analyze("--full", cut=0.5).out
    assert "would overwrite" in analyze("--html", "rows.csv", cut=0.5).err


def test_a_report_with_no_template_gets_a_page(cli, tmp_path):
    assert "| input |" in cli("ceiling", "opus", "haiku", "--markdown", "--html", "page.html").out
    assert '<th scope="row">input</th>' in (tmp_path / "page.html").read_text()
