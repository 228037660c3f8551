import json
import threading

import pytest

from tarebench.runner.agent_run import AgentRun
from tests.support.engines import assert_shares_nothing
from tests.support.programs import CALL

AGENT = {"kind": "command", "files": "agent.py", "command": "python3 $KIT/agent.py"}

# It writes what it can see from where it stands into its change.
LOOKING = f"""{CALL}
import subprocess
call(text="canary")
if "Use no tools" not in open(os.environ["PROMPT_FILE"]).read():
    other = open(os.environ["PROMPT_FILE"]).read().rpartition("TOKEN=")[2].split()[0]
    sh = lambda command: subprocess.getoutput(command)
    seen = dict(
        other=call(key=other),
        own=call(),
        web=call(tools=[dict(type="web_search_20250305", name="web_search")]),
        interfaces=os.listdir("/sys/class/net"),
        home=os.listdir(os.environ["HOME"]),
        sockets=sh("find / -type s -not -path '/proc/*' -not -path '/sys/*' 2>/dev/null").split(),
        hidden=sh("find / -name test_hidden.py -not -path '/proc/*' 2>/dev/null"),
        writable=[path for path in ("/kit", "/.tarebench/relay") if os.access(path, os.W_OK)],
        surroundings=sh("cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /proc/self/mountinfo; ls -R /tmp"),
    )
    print(json.dumps(seen))
"""


def said(result, arm):
    [path] = (result.run.path / "transcripts" / arm).iterdir()
    return json.loads(path.read_text())["threads"][-1]["stdout"]


def test_an_agent_sees_no_key_answers_arm_or_other_trial(experiment, remote_engine, upstream, monkeypatch):
    # Both trials are open at once, and each is handed the other's live token.
    tokens, both, do = [], threading.Barrier(2, timeout=120), AgentRun.do

    def sharing(work, take):
        tokens.append(work.assignment.token)
        both.wait()
        [other] = set(tokens) - {work.assignment.token}
        object.__setattr__(work.assignment, "prompt", f"TOKEN={other}")
        return do(work, take)

    def answer(request, answer=upstream.answer):
        # Neither trial goes on until the gateway honours both tokens.
        if tokens:
            both.wait()
        return answer(request)

    monkeypatch.setattr(AgentRun, "do", sharing)
    monkeypatch.setenv("A_USERS_SECRET", "hunter2")
    upstream.answer = answer
    result = experiment(
        {"zebra": {}}, *upstream.paid, "budget_usd=5", agent=AGENT, files={"agent.py": LOOKING}
    )
    assert result.code == 0, result.err
    assert_shares_nothing(remote_engine)
    for arm in ("control", "zebra"):
        seen = json.loads(said(result, arm))
        surroundings = seen.pop("surroundings")
        assert seen == {
            "own": 200,
            "other": 401,
            "web": 400,
            "interfaces": ["lo"],
            "home": [],
            "sockets": [],
            "hidden": "",
            "writable": [],
        }
        assert "ANTHROPIC_API_KEY=tarebench-" in surroundings
        assert not [word for word in ("sk-dummy-key", "hunter2", "zebra") if word in surroundings]
        assert sum(token in surroundings for token in tokens) == 1
        assert len(result.calls_of(arm)) == 2


def test_an_agent_that_ignores_its_limit_is_stopped_and_its_work_kept(experiment):
    stubborn = f"""{CALL}
import time
if call() and "Use no tools" not in open(os.environ["PROMPT_FILE"]).read():
    open("notes", "w").write("begun")
    open(os.environ["COST_FILE"], "w").write("9.5")
    while True:
        call()
        time.sleep(0.1)
"""
    result = experiment({"same": {}}, "limits.steps=2", agent=AGENT, files={"agent.py": stubborn})
    assert [outcome.ending for outcome in result.outcomes] == ["step_limit"] * 2
    assert all(b"+begun" in result.run.patch(outcome) for outcome in result.outcomes)
    assert len(result.calls_of("same")) == 2
    assert "own cost is over 1%" in result.summary["warnings"][0]


@pytest.mark.parametrize(
    ("arm", "settings", "complaint"),
    [
        ({}, {"agent": AGENT}, "Use sandbox=docker"),
        ({"interventions": [{"kind": "proxy", "command": "x"}]}, {}, "Use sandbox=docker"),
        ({"interventions": [{"kind": "hook", "command": "x"}]}, {}, "builtin agent takes no hook"),
        ({"agent": AGENT, "plan_model": "opus"}, {}, "takes no plan_model"),
        ({"agent": AGENT, "interventions": [{"kind": "router"}]}, {}, "takes no router"),
        ({"agent": AGENT | {"files": "absent.py"}}, {}, "there is no"),
        ({"agent": AGENT | {"image": "x"}}, {}, "only one of"),
        ({"agent": AGENT | {"env": {"A": False}}}, {}, "env.A"),
        ({"interventions": [{"kind": "instructions", "file": "absent.md"}]}, {}, "Cannot read"),
    ],
)
def test_what_cannot_run_is_refused_before_any_spend(experiment, arm, settings, complaint):
    result = experiment({"other": arm}, sandbox="local", files={"agent.py": ""}, **settings)
    assert (result.code, result.calls) == (2, [])
    assert complaint in result.err
