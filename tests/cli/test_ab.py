import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from tarebench.core.experiment import Trial
from tarebench.core.records import Call
from tarebench.holdout.store import Entry, Holdout, SessionAssignment
from tests.support.sessions import sessions

HEADER = "arm,cost_usd,holdout_rate\n"
THEN = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def ab(cli, tmp_path):
    def command(text, *arguments):
        (tmp_path / "sessions.csv").write_text(text)
        return cli("ab", "--sessions", "sessions.csv", *arguments)

    return command


@pytest.fixture
def store(tmp_path):
    holdout = Holdout(tmp_path / "store")
    holdout.fix(cap_usd=100, method="bernstein")
    for key, (arm, cost) in enumerate([("treated", 30), ("holdout", 50), ("treated", 900), ("holdout", 50)]):
        holdout.assign(
            [str(key)], SessionAssignment(key=str(key), arm=arm, holdout_rate=0.5, started_at=THEN)
        )
        fields = {"requested_model": "m", "sent_model": "m", "started_at": THEN, "attempt": 0}
        fields |= dict.fromkeys(("cost_usd", "known_usd", "upper_usd"), cost)
        call = Call(id=str(key), state="ended", trial=Trial(task="t", arm=arm, repeat=0), **fields)
        holdout.append(Entry(session=str(key), at=THEN, call=call, model="m", notional=True))
    holdout.close()
    return holdout.path


def test_a_store_is_judged_by_the_method_and_cap_that_it_fixed(cli, store):
    found = json.loads(cli("ab", "--dir", store, "--json").out)
    assert found["headline"] == {"value": 1.3, "low": None, "high": None, "method": "bernstein"}
    assert (found["overridden"], found["notional"], found["evidence"]) == (False, True, "D")


@pytest.mark.parametrize("override", [("--method", "betting"), ("--cap-usd", "40")])
def test_a_method_or_cap_chosen_afterwards_is_labelled(cli, store, override):
    found = json.loads(cli("ab", "--store", store, "--json", *override).out)
    assert not found["anytime_valid"] and found["verdict"].startswith("Exploratory")


def test_an_empty_store_says_how_to_start(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TAREBENCH_HOLDOUT_DIR", str(tmp_path / "none"))
    result = cli("ab", "--html", "ab.html")
    assert result.code == 0 and "No sessions yet" in result.out
    assert "No sessions yet" in (tmp_path / "ab.html").read_text() and not (tmp_path / "none").exists()
    assert cli("ab", "--dir", "misspelt").code == 2


def test_a_spreadsheets_export_gives_the_clean_files_headline(ab):
    frame = sessions(300, started_at=pd.date_range("2026-01-13", periods=300, freq="h"))
    clean = json.loads(ab(frame.to_csv(index=False), "--json").out)
    saved = frame.assign(arm=frame.arm.replace({"holdout": "Held out"}), holdout_rate="50 %")
    saved = saved.sort_values("cost_usd").set_axis(
        ["Arm", "Cost (USD)", "Holdout rate", "Start time"], axis=1
    )
    text = "My sessions\n\n" + saved.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M")
    assert json.loads(ab(text, "--json").out)["headline"] == clean["headline"]
    assert clean["headline"]["high"] < 1


@pytest.mark.parametrize(
    ("text", "arguments", "said"),
    [
        ("arm,cost_usd\ntreated,1\n", (), "no column for holdout_rate"),
        (HEADER + "plain,1,0.05\n", (), "line 2: arm is 'plain'"),
        (HEADER + "treated,-1,0.05\n", (), "negative"),
        (HEADER + "treated,1,5\n", (), "Write 0.05 or 5%"),
        (HEADER + "treated,1,\n", (), "not a chance"),
        (HEADER + "holdout,1,0\n", (), "cannot be in that arm"),
        ("session," + HEADER + "a,treated,1,0.5\n" * 2, (), "one row"),
        (sessions(50).sort_values("cost_usd").to_csv(index=False), (), "sorted by cost"),
        (HEADER + "treated,1,0.05\n", ("--window", "7"), "needs each session's started_at"),
        (HEADER + "treated,1,0.05\n", ("--treatment", "mask"), "No randomised session had"),
        (HEADER + "treated,1,0.05\n", ("--cap-usd", "nan"), "cap_usd"),
        (HEADER + "treated,1,0.05\n", ("--html", "sessions.csv"), "would overwrite"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause(ab, text, arguments, said):
    result = ab(text, *arguments)
    assert result.code == 2 and said in result.err


def test_names_stay_text_on_the_page_and_in_the_terminal(ab, tmp_path):
    name = "<script>[red]\x1b[2J"
    frame = sessions(400, model=[f"{name}1"] * 200 + [f"{name}2"] * 200, ending=name, treatment=name)
    result = ab(frame.to_csv(index=False), "--html", "out/ab.html")
    page = (tmp_path / "out/ab.html").read_text()
    assert "\x1b" not in result.out + page and "[red]" in result.out
    assert "<script>" not in page and "&lt;script&gt;" in page and "Headline: betting" in page
