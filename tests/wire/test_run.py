"""A whole run with an agent in a container that speaks OpenAI's formats."""

import json

import pytest

from tests.support.openai_upstream import MODEL, ChatUpstream, OpenAIUpstream, ResponsesUpstream
from tests.support.wires import CODEX, KITS

CHAT, LOG = KITS["openai_chat"], "\n".join(f"line {number} of the build" for number in range(300))
AGENT = """
import json, os, urllib.request
for path, request in json.loads({!r}):
    headers = {{"authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}}
    body = json.dumps(request | {{"stream": True}}).encode()
    url = os.environ["OPENAI_BASE_URL"] + path
    urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
"""


def answer(request):
    return (CHAT if "messages" in request else CODEX).reply("Look.", ("bash", {"cmd": "make all"}))


class Both(OpenAIUpstream):
    def stream_of(self, reply, request):
        return (ChatUpstream if "choices" in reply else ResponsesUpstream).stream_of(reply, request)


def test_spend_equals_the_providers_ledger_and_show_says_what_was_cut(experiment, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy")
    asked = [("/responses", CODEX.request(LOG)), ("/chat/completions", CHAT.request(LOG.upper()))]
    with Both(answer) as server:
        result = experiment(
            {"cut": {"interventions": [{"kind": "truncate", "head": 50, "tail": 50}]}},
            *("provider=openai", f"provider.base_url={server.url}/v1", "budget_usd=50", f"model={MODEL}"),
            agent={"kind": "command", "files": "agent.py", "command": "python3 $KIT/agent.py"},
            files={"agent.py": AGENT.format(json.dumps(asked))},
        )
    assert result.code == 0, result.err
    assert result.summary["spend_usd"] == pytest.approx(float(server.dollars)) and server.dollars > 0
    assert result.summary["spend_upper_usd"] == result.summary["spend_usd"]
    assert {(seen["path"], seen["headers"]["authorization"]) for seen in server.seen} == {
        (f"/v1{path}", "Bearer sk-dummy") for path, _ in asked
    }
    shown = cli("show", result.run.path, result.outcomes[0].trial.task).out
    assert "│ make all" in shown and "- line 3 of" in shown and "- LINE 3 OF" in shown
