"""A wrap inside a wrap."""

import shlex
import sys

import pytest

from tarebench.cli.live import OUTER, past_outer
from tarebench.holdout.store import Holdout
from tests.support.live import command, started
from tests.support.metered import ASK

AGENT = f"""
import json, os
from http.client import HTTPConnection
connection = HTTPConnection(os.environ["ANTHROPIC_BASE_URL"].removeprefix("http://"))
connection.request("POST", "/v1/messages", json.dumps({ASK!r}), {{"x-api-key": "dummy"}})
connection.getresponse().read()
"""


@pytest.mark.slow
def test_a_nested_wrap_pointed_at_the_outer_one_counts_each_call_once(tmp_path, upstream):
    inner = shlex.join(command("wrap", tmp_path, "OUTER", "--", sys.executable, "-c", AGENT))
    script = inner.replace("OUTER", '"$ANTHROPIC_BASE_URL"')
    with started(command("wrap", tmp_path, upstream.url, "--", "sh", "-c", script)) as process:
        assert process.wait(60) == 0
    [session] = Holdout(tmp_path).sessions()
    assert (session["turns"], session["cost_usd"]) == (1, pytest.approx(float(upstream.dollars)))


def test_a_nested_wrap_sends_credentials_where_the_outer_one_does_unless_told(monkeypatch):
    monkeypatch.setenv(OUTER, "http://127.0.0.1:1 http://127.0.0.1:2")
    assert past_outer(None, None) == "http://127.0.0.1:2"
    assert past_outer("http://127.0.0.1:3", None) == "http://127.0.0.1:3"
    assert past_outer(None, "mine") is None
