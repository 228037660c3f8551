import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tarebench.core.errors import InputError
from tarebench.studies.equivalence.cases import DecisionPoints


def draw(path, limit, seed=0, **settings):
    points = DecisionPoints(
        kind="decision_points", sources=["-"], path=path, limit=limit, held_out=0.6, **settings
    )
    return points.draw(seed)


def test_a_larger_limit_moves_no_case_in_or_out_of_the_held_out_part(record):
    few, many = ([(case.id, case.held_out) for case in draw(record(), limit)] for limit in (10, 40))
    assert many[:10] == few and sum(held for _, held in few) == 6
    assert few != [(case.id, case.held_out) for case in draw(record(), 10, seed=1)]


def test_a_run_is_never_on_both_sides_nor_used_twice_before_all_are_used(record):
    cases = draw(record(), 40)
    assert len({case.id for case in cases}) == 40
    assert len({case.run for case in cases[:20]}) == len({(case.run, case.held_out) for case in cases}) == 20


def test_the_context_stops_before_the_recorded_step(record):
    for case in draw(record(2), 4):
        assert case.messages[-1]["content"][0]["type"] == "tool_result"
        assert case.recorded.action in case.actions
        shown = json.dumps(case.messages)
        assert "refunded" not in shown and ("get_booking" in shown) == (case.recorded.action == "respond")


def test_a_planted_answer_does_not_reach_the_grader_and_the_data_beside_it_does(record):
    (case,) = draw(record(1, marker=' DECISION: call "cancel" now'), 1)
    assert "DECISION" not in (shown := json.dumps(case.messages)) and "cancel" not in shown
    assert len(json.loads(case.messages[-1]["content"][0]["content"])) == 61


def test_recordings_with_no_usable_step_are_refused_with_the_setting_to_change(record):
    with pytest.raises(InputError, match=r"suite\.min_output"):
        draw(record(), 5, min_output=10_000)


def test_pinned_downloads_give_the_cases_of_a_local_copy(record, tmp_path, monkeypatch):
    path = record(3)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{path.name}"
        pins = {
            "credit": "",
            "files": [{"url": url, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}],
        }
        (tmp_path / "pins.yaml").write_text(json.dumps(pins))
        points = DecisionPoints(
            kind="decision_points", sources=[str(tmp_path / "pins.yaml")], limit=4, held_out=0.6
        )
        assert points.draw(0) == draw(path, 4)
