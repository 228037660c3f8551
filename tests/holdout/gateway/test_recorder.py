"""Sessions keep their arm, and their records are whole and hold no content."""

import json
import sqlite3
import threading
from contextlib import closing

import pytest

from tarebench.holdout.analysis import tidy
from tarebench.holdout.store import Holdout
from tests.support.live import BASH, KEY, LONG, TRUNCATE, live, sending
from tests.support.metered import ASK
from tests.support.upstream import call, error, message


def arms(folder):
    return [(session["arm"], session["holdout_rate"]) for session in Holdout(folder).sessions()]


def test_the_split_follows_the_rate_and_the_secret_and_outlasts_a_change_of_rate(tmp_path, upstream):
    def draw(name, rate):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "secret").write_text(name)
        with live(tmp_path / name, upstream.url, TRUNCATE, rate=rate) as g:
            for number in range(30):
                g.send(LONG, f"session-{number}")
        return [seen["body"] == LONG for seen in upstream.seen[-30:]]

    held = draw("a", 0.25)
    assert 2 <= sum(held) <= 13
    assert draw("a", 0) == held != draw("b", 0.25)
    assert arms(tmp_path / "a") == [("holdout" if whole else "treated", 0.25) for whole in held]


def test_under_a_wrap_new_ids_join_its_session_and_a_resumed_id_keeps_its_own(tmp_path, upstream):
    with live(tmp_path, upstream.url, TRUNCATE, rate=1, wrap_id="first") as g:
        for name in ("one", "cleared", None):
            g.send(LONG, name)
    with live(tmp_path, upstream.url, TRUNCATE, rate=0, wrap_id="second") as g:
        g.send(LONG, "new")
        g.send(LONG, "cleared")
    assert arms(tmp_path) == [("holdout", 1), ("treated", 0)]
    assert [seen["body"] == LONG for seen in upstream.seen] == [True, True, True, False, True]


def test_an_id_in_the_metadata_is_the_same_session(tmp_path, upstream):
    with live(tmp_path, upstream.url) as g:
        g.send(ASK, "abc-1")
        for user in (json.dumps({"device_id": "d", "session_id": "abc-1"}), "user_d_account__session_abc-1"):
            g.send({**ASK, "metadata": {"user_id": user}}, None)
    assert [session["turns"] for session in Holdout(tmp_path).sessions()] == [3]


def test_requests_without_an_id_are_unchanged_counted_and_not_called_randomised(tmp_path, upstream):
    with live(tmp_path, upstream.url, TRUNCATE, rate=0.05) as g:
        g.send(LONG, None)
        g.send(LONG, None)
    assert [seen["body"] for seen in upstream.seen] == [LONG, LONG]
    assert arms(tmp_path) == [("holdout", 1)]
    assert Holdout(tmp_path).sessions()[0]["cost_usd"] == pytest.approx(float(upstream.dollars))
    assert ["named no session" in line for line in g.said] == [True]


def test_a_session_has_what_the_report_needs_and_no_content(tmp_path, upstream, monkeypatch):
    headers = {
        "user-agent": "claude-cli/2.1.358 (external, cli)",
        "authorization": "Bearer sk-ant-oat01-private",
    }
    asked = {"role": "user", "content": "Please mend the private parser"}
    first = {
        **ASK,
        "system": "Primary working directory: /private/shop\n",
        "tools": [BASH],
        "messages": [asked],
    }
    again = {**first, "messages": [asked, {"role": "assistant", "content": "Done."}, asked]}
    upstream.script = [message(), error(529), message(call("private_tool"))]
    with live(tmp_path, upstream.url, TRUNCATE) as g:
        for request in ({**ASK, "model": "claude-haiku-5-5"}, first, first, LONG):
            g.send(request, "private-id", headers)
        g.send(first, "private-id", {**headers, "x-claude-code-agent-id": "private-agent"})
        g.send({**again, "model": "claude-opus-5-5"}, "private-id", headers)
    [session] = tidy(Holdout(tmp_path).sessions()).to_dict("records")
    counts = {"turns": 4, "tasks": 2, "rework": 1, "subagent_tasks": 1, "subagent_tokens": 780, "actions": 1}
    labels = {"model": "claude-sonnet-5-5", "client": "claude-cli/2.1.358", "ending": "finished"}
    flags = {"open": True, "unpriced": False, "notional": True, "simulated": False, "real": False}
    assert session == session | counts | labels | flags
    assert session["cost_usd"] == pytest.approx(float(upstream.dollars))
    assert session["project"] == Holdout(tmp_path).hashed("project /private/shop")
    for file in tmp_path.iterdir():
        assert not any(word.encode() in file.read_bytes() for word in ("private", KEY))
        assert file.stat().st_mode & 0o077 == 0
    monkeypatch.setattr("tarebench.holdout.store.IDLE_S", 0)
    assert not Holdout(tmp_path).sessions()[0]["open"]


def test_a_call_whose_client_left_is_still_priced(tmp_path, upstream):
    gate = threading.Event()
    upstream.script = [message(gate=gate)]
    with live(tmp_path, upstream.url) as g:
        with sending(g.url, {**ASK, "stream": True}) as reply:
            reply.close()
        g.send(headers={"origin": "null"})  # By its answer, the gateway has seen the other connection close.
        gate.set()
    [session] = Holdout(tmp_path).sessions()
    assert (session["cost_usd"], session["ending"]) == (pytest.approx(float(upstream.dollars)), "interrupted")


def test_a_store_that_fails_stops_no_work_and_catches_up(tmp_path, upstream, monkeypatch):
    monkeypatch.setattr("tarebench.holdout.store._WAIT_S", 0.01)
    with live(tmp_path, upstream.url, rate=1) as g:
        g.send()
    with (
        live(tmp_path, upstream.url, TRUNCATE, rate=0) as g,
        closing(sqlite3.connect(tmp_path / "holdout.sqlite")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        assert [g.send(LONG, name).status for name in ("one", "two")] == [200, 200]
    assert [seen["body"] == LONG for seen in upstream.seen[1:]] == [True, False]
    assert arms(tmp_path) == [("holdout", 1), ("treated", 0)]
    assert sum(s["cost_usd"] for s in Holdout(tmp_path).sessions()) == pytest.approx(float(upstream.dollars))
    assert "cannot be written" in g.said[0]


def test_a_store_that_cannot_be_made_stops_no_work_and_the_loss_is_told(tmp_path, upstream):
    (tmp_path / "file").touch()
    with live(tmp_path / "file/store", upstream.url, TRUNCATE) as g:
        assert g.send(LONG).status == 200
    assert upstream.seen[0]["body"] == LONG
    assert "could not be written" in g.said[-1]


def test_a_session_that_resumes_under_another_treatment_is_told(tmp_path, upstream):
    with live(tmp_path, upstream.url) as first:
        first.send()
    with closing(sqlite3.connect(tmp_path / "holdout.sqlite")) as db, db:
        db.execute("UPDATE sessions SET treatment = 'earlier'")
    with live(tmp_path, upstream.url) as second:
        second.send()
    assert not first.said
    assert ["began under earlier now gets test" in line for line in second.said] == [True]
