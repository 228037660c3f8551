"""Other tools' logs, as those tools wrote them."""

import json
import shutil
from pathlib import Path

import pytest

import tarebench
from tarebench.core.errors import InputError
from tarebench.importers import Format, Pricer, Source, read_trials

WRITTEN = Path(__file__).parent / "written"
GRADED = "swebench/logs/run_evaluation/one"
PRICES = """
{schema: 1, provider: mockllm, source: invented, checked: 2026-12-01, models: {mockllm/claude-sonnet-5-5:
  {prices: [{input: 1, output: 10, cache_read: 0.5, cache_write_5m: 2, cache_write_1h: 4}]}}}
"""


def read(name, pricer=None, **columns):
    rows, notes = read_trials([Source(WRITTEN / name)], Format(columns), pricer)
    return rows.fillna({"solved": -1}).sort_values([k for k in ("task", "repeat") if k in rows]), notes


def test_inspect_logs_of_both_formats_pair_by_sample_and_epoch(tmp_path):
    (tmp_path / "prices").mkdir()
    (tmp_path / "prices/mock.yaml").write_text(PRICES)
    logs = {"plain": WRITTEN / "inspect/plain.json", "terse": WRITTEN / "inspect/terse.eval"}
    summary = tarebench.analyze(logs, "plain", config_dir=tmp_path)
    assert [(arm.solved, arm.trials) for arm in summary.arms.values()] == [(6, 7), (4, 7)]
    assert [arm.cost_usd for arm in summary.arms.values()] == pytest.approx([7 * 0.007, 7 * 0.003])
    assert [(block.task, block.repeat, block.reason) for block in summary.dropped] == [
        ("d", "2", "terse: error")
    ]
    assert summary.arms["terse"].endings == {"finished": 6, "step_limit": 1}


def test_one_of_several_scorers_is_never_picked_silently():
    with pytest.raises(InputError, match="several scores: includes, match"):
        read("inspect/two.eval")
    assert read("inspect/two.eval", solved="match")[0].solved.sum() == 4


def test_partial_credit_is_not_a_solved_task(tmp_path):
    log = json.loads((WRITTEN / "inspect/plain.json").read_text())
    log["samples"][0]["scores"]["includes"]["value"] = "P"
    (tmp_path / "log.json").write_text(json.dumps(log))
    rows, notes = read(tmp_path, Pricer(enabled=False))
    assert rows.solved.sum() == 5 and "partial credit" in notes[0]


@pytest.mark.parametrize("damage", [lambda data: data[:900], lambda data: data[:99] + bytes(99) + data[198:]])
def test_a_damaged_archive_is_an_input_error(tmp_path, damage):
    (path := tmp_path / "log.eval").write_bytes(damage((WRITTEN / "inspect/terse.eval").read_bytes()))
    with pytest.raises(InputError, match="as an Inspect log"):
        read(path)


def test_a_harbor_timeout_is_a_failure_and_a_missing_reward_is_no_grade():
    rows, _ = read("harbor/terse")
    assert list(rows.solved) == [1, 1, 0, 0, -1, -1]
    assert list(rows.ending[::2]) == ["finished", "time_limit", "RewardFileNotFoundError"]
    assert list(rows["repeat"]) == ["1", "2"] * 3


def test_harbors_input_tokens_include_the_cached_ones():
    assert list(read("harbor/terse")[0].cost_usd) == pytest.approx([(2000 + 400 + 1000) / 1e6] * 6)
    assert list(read("harbor/plain")[0].cost_usd) == [0.01] * 6


def test_swebench_errors_that_the_patch_caused_count_against_it():
    rows, notes = read("swebench/terse.one.json")
    assert (list(rows.solved), notes) == ([1, 0, 0, 0, 0, -1], [])
    assert list(rows.ending[2:]) == ["empty_patch", "patch_failed", "tests_timeout", "grader_error"]


def test_a_swebench_report_without_its_logs_says_what_it_cannot_tell(tmp_path):
    rows, notes = read(shutil.copy(WRITTEN / "swebench/terse.one.json", tmp_path))
    assert rows.solved[rows.task == "toy-4"].item() == -1 and "flatters" in notes[0]


def test_swebench_reports_per_instance_agree_with_the_final_one():
    rows, notes = read(f"{GRADED}/terse")
    assert list(rows.solved) == [1, 0, 0, 0, -1] and "empty patch" in notes[0]
    assert list(read(f"{GRADED}/terse/toy-2/report.json")[0].solved) == [0]


def test_early_swebench_results_keep_their_published_counts(data):
    paths = sorted(data.glob("swebench/predictions/2024*/results.json"))
    rows, _ = read_trials([Source(path) for path in paths])
    assert rows.groupby("arm").solved.sum().to_dict() == {paths[0].parent.name: 70, paths[1].parent.name: 80}


def test_a_harbor_trial_that_the_provider_ended_is_lost(tmp_path):
    shutil.copytree(WRITTEN / "harbor/terse", tmp_path / "limited")
    for path in (tmp_path / "limited").glob("*/result.json"):
        path.write_text(path.read_text().replace("RewardFileNotFoundError", "ApiRateLimitError"))
    graded = tmp_path / "graded"
    shutil.copytree(WRITTEN / "harbor/terse", graded)
    for path in graded.glob("*/result.json"):
        trial = json.loads(path.read_text()) | {"verifier_result": {"rewards": {"reward": 1}}}
        path.write_text(json.dumps(trial | {"reward_valid": True}))
    for job, lost in ((tmp_path / "limited", 1), (WRITTEN / "harbor/terse", 0)):
        summary = tarebench.analyze({"plain": graded, "terse": job}, "plain", pricing=False)
        assert bool(summary.arms["terse"].as_billed.lost_trials) == lost


@pytest.mark.parametrize(
    ("said", "lost"), [("RateLimitError('Slow down')", 1), ("ValueError('api error')", 0)]
)
def test_an_inspect_sample_that_the_provider_ended_is_lost(tmp_path, said, lost):
    log = json.loads((WRITTEN / "inspect/plain.json").read_text())
    log["samples"][0] |= {"scores": None, "error": {"message": said}}
    (tmp_path / "terse.json").write_text(json.dumps(log))
    logs = {"plain": WRITTEN / "inspect/plain.json", "terse": tmp_path / "terse.json"}
    assert tarebench.analyze(logs, "plain", pricing=False).arms["terse"].as_billed.lost_trials == lost
