"""The project's own evidence/, against the figures that each study is known to give."""

import json

import pytest

from tarebench.core.installed import shipped
from tarebench.publish.evidence import sentences
from tarebench.publish.evidence.studies import StudyFolder, study_folders
from tarebench.publish.evidence.tools import load_tools, measurements
from tarebench.publish.results import PublishedResult


@pytest.fixture(scope="module")
def tools():
    return {tool.name: tool for tool in load_tools(shipped("evidence"), shipped("results"))}


def run_of(study, name):
    folder = StudyFolder.at(shipped("evidence", study))
    return [
        each for each in measurements(folder, shipped("results"), {}) if each.run is folder.study.runs[name]
    ]


def contrasts(result):
    return {each["arm"]: each for each in PublishedResult.at(shipped("results", result)).summary["contrasts"]}


@pytest.mark.slow
def test_the_pinned_files_give_the_stored_summaries(cli, data):
    result = cli("verify", *study_folders(shipped("evidence")), "--copy", data / "studies", "--json")
    found = json.loads(result.out)
    assert (found["problems"], found["checked"]) == ([], {"pinned file": 5})


def test_the_project_holds_no_rows_of_them():
    files = {path.name for path in shipped("evidence").rglob("*") if path.is_file()}
    assert files == {"tools.yaml", "study.yaml", "summary.json"}


@pytest.mark.parametrize(
    ("study", "run", "ratios"),
    [
        ("complexity-trap", "qwen3-coder", [0.462, 0.491]),
        ("complexity-trap", "openhands", [0.772, 0.705, 0.473]),
        ("dasein", "verified", [0.560, 0.794, 0.903, 1.188, 1.415]),
        ("thol", "july", [0.520, 0.916, 0.978, 1.035, 2.767]),
        ("quartermaster", "live", [0.653]),
        ("codexzero", "replication", [0.926, 1.044]),
        ("distil", "lite-medium", [1.014]),
    ],
)
def test_cost_per_solved_task(study, run, ratios):
    assert [round(each.ratio.value, 3) for each in run_of(study, run)][: len(ratios)] == ratios


def test_masking_in_openhands_is_cheaper_and_marked_as_solving_fewer():
    found = run_of("complexity-trap", "openhands")[0]
    assert round(found.ours.solve_rate_change.value * 100, 1) == -11.2
    assert sentences.solves_fewer(found) and not found.ours.saves


def test_a_figure_that_rests_on_one_task_says_so():
    said = {each.tool: sentences.our_reading(each) for each in run_of("thol", "july")}
    assert "Without one of its tasks, the change would be +44.9%." in said["headroom"]
    assert "Without one" not in said["caveman"]


def test_a_headline_counts_runs_and_hides_no_loss(tools):
    assert {name: sentences.headline(tools[name]) for name in ("rtk", "headroom", "masking")} == {
        "rtk": "Not shown to be cheaper or dearer in 5 recomputed runs.",
        "headroom": "Dearer in 2 of 3 recomputed runs, none known to be of version 0.42.0.",
        "masking": "Cheaper in 6 of 7 recomputed runs; solves fewer tasks in 1 run.",
    }


def test_the_lines_under_a_headline_give_each_run_once(tools):
    pinned, ours, theirs = sentences.detail_lines(tools["headroom"])
    assert pinned.endswith("testers report −6% to +2.6% across 3 runs, none clearly cheaper or dearer.")
    assert ours.endswith("across 3 runs. Tasks solved: can't tell.")
    assert theirs.endswith("across 2 runs.")
    assert sentences.details(tools["caveman"]).endswith("across 3 runs, with 1 clearly dearer.")
    assert "as many in 4 runs, fewer in 1 run, can't tell in 2 runs." in sentences.details(tools["masking"])


def test_tokentrials_second_run():
    found = contrasts("tokentrial_pilot/v0.2")
    changes = {
        arm: round(100 * each["cost_per_solved_ratio"]["value"] - 100, 2) for arm, each in found.items()
    }
    assert (changes["rtk"], changes["noop"], changes["caveman"]) == (35.84, 10.81, -9.02)


def test_the_head_to_head_has_its_disagreements_and_no_costs():
    found = contrasts("distil_swebench_lite/head-to-head")
    counts = {arm: (each["only_control_solved"], each["only_arm_solved"]) for arm, each in found.items()}
    assert counts == {"distil": (16, 11), "rtk": (10, 11), "selective": (23, 15), "provider-cm": (14, 6)}
    assert {each["cost_per_solved_ratio"]["value"] for each in found.values()} == {None}


def test_the_terminal_bench_pilot_shows_no_difference():
    found = contrasts("distil_terminal_bench/pilot")
    ratios = [found[arm]["cost_per_solved_ratio"]["value"] for arm in ("distil", "headroom")]
    assert ratios == pytest.approx([1.21454, 0.965926], rel=5e-6)
    assert {(each["cost"], each["quality"]) for each in found.values()} == {("inconclusive", "inconclusive")}


def test_distil_opens_with_the_pinned_version_and_ends_with_the_superseded_run(tools):
    first, *_, last = tools["distil"].measurements
    assert (first.arm.version, first.ours, sentences.change(first)) == ("1.58.0", None, "+7.4%")
    assert last.superseded and sentences.change(last) == "+17.4%"
    assert "17.4" not in sentences.details(tools["distil"])


@pytest.mark.parametrize(
    ("tool", "package", "file"),
    [
        ("distil", "distil-llm", "pyproject.toml"),
        ("headroom", "headroom-ai", "agents/headroom/requirements.txt"),
    ],
)
def test_a_pinned_version_is_the_one_that_is_installed(tools, tool, package, file):
    assert f"{package}=={tools[tool].facts.pinned}" in shipped(file).read_text()


def test_each_stake_is_named(tools):
    assert sentences.who(tools["parsec"]) == "Dasein (its maker)"
    assert "Dasein (makes Parsec)" in sentences.who(tools["rtk"])
    assert (
        sentences.stakes(tools["caveman"])
        == "2 makers of other tools and 1 source with no stake that we know of"
    )
