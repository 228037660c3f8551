import json

import pandas as pd
import pytest


@pytest.fixture
def judged(cli):
    def command(path, *options):
        result = cli("migration", path, "--json", *options)
        assert result.code == 0, result.err
        return json.loads(result.out)

    return command


@pytest.fixture
def rows():
    """Twenty cases, of which the last four are for tuning. The candidate misses case 0 in one repeat."""
    return pd.DataFrame(
        {"variant": variant, "case_id": f"c{case}", "rep": rep, "held_out": int(case < 16), "cost_usd": cost}
        | {
            "equiv_expand_act": int((variant, case, rep) != ("new", 0, 0)),
            "self_consist_act": 1,
            "trunc_detect": 1,
        }
        for variant, cost in (("old", 0.2), ("new", 0.17))
        for case in range(20)
        for rep in range(4)
    )


def saved(rows, tmp_path, **options):
    rows.to_csv(tmp_path / "rows.csv", index=False, **options)
    return tmp_path / "rows.csv"


def gates(summary, name):
    return {gate["name"]: gate for gate in summary["candidates"][name]["gates"]}


def test_the_published_figures_are_reproduced(judged, data):
    path = data / "published" / "distil_migration_tau.csv"
    summary = judged(path, "--incumbent", "baseline")
    for name, wanted in {
        "baseline": (90.83, 92.50, 89.17, 0.1458),
        "v3": (94.58, 99.17, 79.58, 0.0619),
    }.items():
        variant = summary["variants"][name]
        rates = [variant["rates"][key] for key in ("equiv_expand_act", "self_consist_act", "trunc_detect")]
        assert (*(round(100 * rate, 2) for rate in rates), round(variant["cost_per_case_usd"], 4)) == wanted
    bounds = {
        name: round(100 * gates(summary, name)["quality"]["value"], 2) for name in summary["candidates"]
    }
    assert bounds == {"v1": -9.95, "v2": -9.78, "v3": -4.55, "v4": -15.81}
    assert round(100 * (1 - gates(summary, "v3")["cost"]["value"]), 1) == 57.5
    assert [gate["status"] for gate in gates(summary, "v3").values()] == ["pass"] * 4 + ["undecided"]
    assert [name for name, each in summary["candidates"].items() if each["status"] == "fail"] == [
        "v1",
        "v2",
        "v4",
    ]
    quality = gates(judged(path, "--incumbent", "baseline", "--metric", "equiv_distil_act"), "v3")["quality"]
    assert (round(100 * quality["value"], 2), quality["status"]) == (-6.91, "fail")


def test_repeats_are_averaged_first_and_the_mechanism_needs_words(judged, rows, tmp_path):
    summary = judged(saved(rows, tmp_path), "--incumbent", "old")
    # One difference of -1/4 among 16 has a mean and a standard error of 1/64 each.
    assert gates(summary, "new")["quality"]["value"] == pytest.approx(-2.96 / 64)
    assert gates(summary, "new")["cost"]["status"] == "pass", "exactly 15% cheaper is enough"
    assert "differs on 1 of 16 held-out cases, too few" in summary["warnings"][0]
    candidate = summary["candidates"]["new"]
    assert candidate["status"] == "undecided"
    assert candidate["differing"] == [{"case": "c0", "incumbent": 1, "candidate": 0.75}]
    explained = judged(tmp_path / "rows.csv", "--incumbent", "old", "--explain", "new=It looks up less.")
    assert explained["candidates"]["new"]["status"] == "pass"


@pytest.mark.parametrize(
    ("column", "cases", "value", "failed"),
    [
        ("equiv_expand_act", ["c1"], 0, ["quality"]),
        ("equiv_expand_act", ["c16", "c17", "c18"], 0, []),
        ("self_consist_act", ["c1"], 0, ["self-agreement"]),
        ("trunc_detect", ["c1", "c2", "c3", "c4"], 0, ["control"]),
        ("cost_usd", ["c19"], 0.18, ["cost"]),
    ],
)
def test_each_gate_fails_alone(judged, rows, tmp_path, column, cases, value, failed):
    rows.loc[(rows.variant == "new") & rows.case_id.isin(cases), column] = value
    found = gates(judged(saved(rows, tmp_path), "--incumbent", "old"), "new")
    assert [name for name, gate in found.items() if gate["status"] == "fail"] == failed


def test_a_missing_figure_leaves_its_gate_undecided(judged, rows, tmp_path):
    found = gates(
        judged(saved(rows.drop(columns=["cost_usd", "trunc_detect"]), tmp_path), "--incumbent", "old"), "new"
    )
    assert found["cost"]["status"] == found["control"]["status"] == "undecided"


def test_every_view_is_printed_when_there_is_no_candidate(cli, rows, tmp_path):
    alone = rows[rows.variant == "old"].drop(columns="equiv_expand_act")
    alone = alone.assign(equiv_served_act=alone.case_id > "c2", equiv_served_expand_act=alone.case_id != "c0")
    lines = cli("migration", saved(alone, tmp_path), "--incumbent", "old").out.splitlines()
    assert [line.split()[-1] for line in lines if line.startswith("kept: served")][:2] == ["43.8%", "93.8%"]


def test_a_spreadsheets_copy_gives_the_same_result(judged, rows, tmp_path):
    clean = judged(saved(rows, tmp_path), "--incumbent", "old")
    messy = rows.sample(frac=1, random_state=0).astype({"held_out": bool}).rename(columns=str.upper)
    path = saved(messy, tmp_path, sep=";", decimal=",")
    path.write_text("Migration, October\n\n" + path.read_text() + ";;;\n", encoding="utf-8-sig")
    assert judged(path, "--incumbent", "OLD") == clean


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda rows: pd.concat([rows, rows.tail(1)]), "line 162: a second row"),
        (lambda rows: rows.assign(held_out=rows.rep > 0), "held out in some rows and not in others"),
        (lambda rows: rows.assign(trunc_detect=7), "line 2: trunc_detect is '7'"),
        (lambda rows: rows.assign(cost_usd=-1), "below zero"),
        (lambda rows: rows.assign(harness=rows.variant), "--mix-harnesses"),
        (lambda rows: rows.assign(variant=rows.variant + "er"), "Did you mean 'older'"),
        (lambda rows: rows.assign(status="okk"), "neither ok nor error"),
        (lambda rows: rows.assign(status="error"), "No row has the status ok"),
        (lambda rows: rows[["variant", "case_id"]], "no column of a view"),
    ],
)
def test_rows_that_would_mislead_are_refused_with_the_cause(cli, rows, tmp_path, spoil, said):
    result = cli("migration", saved(spoil(rows), tmp_path), "--incumbent", "old")
    assert result.code == 2 and said in result.err


def test_kept_rows_are_published_with_credit_and_verify(cli, judged, rows, tmp_path):
    summary = judged(saved(rows, tmp_path), "--incumbent", "old", "--real-model", "--out", "theirs")
    credit = ["--credit", "Someone", "--source", "https://example.com/rows", "--licence", "MIT"]
    assert cli("publish", "theirs", "--name", "one", *credit).code == cli("verify").code == 0
    published = json.loads((tmp_path / "results/theirs/one/summary.json").read_text())
    assert published == summary | {"experiment": "theirs"} and published["evidence"] == "C"
    assert cli("migration", tmp_path / "rows.csv", "--incumbent", "old", "--out", "theirs").code == 2
