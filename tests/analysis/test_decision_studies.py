"""Decisions on public studies."""

import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.report.benchmark import document


def complexity_trap(data, setting):
    rows = pd.read_csv(data / "studies/complexity-trap/experiment_instance_costs_combined.csv")
    rows = rows[rows.experiment.str.startswith(setting) & rows.experiment.str.endswith("verified-500")]
    rows = rows[rows.groupby("experiment").cost.transform("size") > 50]
    arms = rows.strategy.map({"Raw Agent": "raw", "Observation Masking": "masking", "LLM-Summary": "summary"})
    cost = rows.cost + rows.summary_cost.fillna(0)
    return pd.DataFrame({"task": rows.instance_id, "arm": arms, "solved": rows.outcome, "cost_usd": cost})


def test_of_five_tools_parsec_is_a_trade_off_and_headroom_is_rejected(data):
    rows = pd.read_csv(data / "studies/dasein/paired.csv")
    summary = analyze(rows.rename(columns={"instance": "task", "success": "solved"}), "A0")
    found = {each.arm: each for each in summary.contrasts}
    assert (found["dasein"].decision, found["headroom"].decision) == ("trade_off", "reject")
    assert found["dasein"].break_even_usd == pytest.approx(4.6, abs=0.4)
    report = document(summary).brief()
    assert "loses at most 7 in 100, so it pays if a lost task costs you under $4" in report.opening[0][0]
    assert any("5 contrasts share" in note for note in report.notes)
    assert len(report.find("contrasts")[0].rows) == 5 and not report.verdict


def test_masking_on_qwen3_coder_is_adopted(data):
    summary = analyze(complexity_trap(data, "local-Qwen3-Coder"), "raw")
    assert {each.arm: each.decision for each in summary.contrasts}["masking"] == "adopt"


def test_a_loss_that_straddles_the_margin_reads_solves_fewer(data):
    summary = analyze(complexity_trap(data, "gemini_2.5_flash_thinking"), "raw")
    (contrast,) = [each for each in summary.contrasts if each.arm == "summary"]
    assert contrast.quality == "inconclusive"
    assert "solves fewer" in summary.verdict.splitlines()[1]
    row = document(summary, full=False).find("contrasts")[0].rows[1]
    assert "solves fewer" in row[1] and row[3] == "-8.9 points\n(-13.5 to -4.4)"
