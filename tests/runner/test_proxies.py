import json
import re

import pytest

from tarebench.runner.canary import CANARY
from tarebench.traces import read_trace
from tests.support.proxies import FILES, GUIDE, SENDING, TRIM, proxy


def test_the_guides_example_runs_and_a_proxy_that_only_forwards_never_acts(cli, building, tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    [command] = re.findall(r"^tarebench (run \+experiment=trim .*)", GUIDE, re.MULTILINE)
    ran = cli(*command.split(), *building)
    assert ran.code == 0, ran.err
    summary = json.loads((tmp_path / "runs/trim-simulated/summary.json").read_text())
    acted = {name: arm["mediators"]["actions"] for name, arm in summary["arms"].items()}
    assert (acted["forward"], list(acted["trim"])) == ({}, ["proxy"])
    assert {each["arm"]: each["cost"] == "not_attributable" for each in summary["contrasts"]} == {
        "forward": True,
        "trim": False,
    }
    # The canaries are in the spend and in no arm, and a finished run sends no more.
    rows = tmp_path / "runs/trim-simulated/calls.jsonl"
    calls = [call for call in map(json.loads, rows.read_text().splitlines()) if call["state"] == "ended"]
    canaries = [call["cost_usd"] for call in calls if call["trial"]["arm"] == CANARY]
    in_arms = sum(arm["cost_usd"] for arm in summary["arms"].values())
    assert len(canaries) == 2
    assert summary["spend_usd"] == pytest.approx(in_arms + sum(canaries))
    before = rows.read_bytes()
    assert cli(*command.split(), *building).code == 0
    assert rows.read_bytes() == before

    # With a trial still to run, neither another image nor other files may join the run.
    trials, pins = rows.with_name("trials.jsonl"), rows.with_name("images.json")
    trials.write_text("".join(trials.read_text().splitlines(keepends=True)[:-1]))
    # The first release listed its relay's image too, which is no longer built.
    pinned = json.loads(pins.read_text())
    pinned["images"] = {arm: ["sha256:relay", *images] for arm, images in pinned["images"].items()}
    pins.write_text(json.dumps(pinned))
    assert "has changed since" not in " ".join(
        cli(*command.split(), *building, "budget_usd=0.01").err.split()
    )
    assert "sha256:relay" not in pins.read_text()
    pins.write_text(pins.read_text().replace("sha256:", "sha256:0"))
    assert "has changed since" in " ".join(cli(*command.split(), *building).err.split())
    (tmp_path / "tools/trim.py").write_text(TRIM + "# Another version.\n")
    changed = cli(*command.split(), *building)
    assert changed.code == 2
    assert "kit:trim.py" in changed.err


def test_threads_survive_a_proxy_that_drops_headers_and_its_crash_is_the_arms(experiment):
    files = {
        "bare.py": TRIM.replace(SENDING, f"        del self.headers['x-tarebench-thread']\n{SENDING}"),
        "frail.py": TRIM.replace(SENDING, f"        len(request['messages']) > 2 and os._exit(7)\n{SENDING}"),
    }
    arms = {name: {"interventions": [proxy(f"{name}.py")]} for name in ("bare", "frail")}
    result = experiment(arms, "provider.delegate_chance=1", agent={"delegation": True}, files=files)
    threads = {arm: {call.thread for call in result.calls_of(arm)} for arm in ("control", "bare")}
    assert threads["bare"] == threads["control"] == {"main", "sub-1", "sub-2"}
    assert result.by_arm["bare"].solved
    assert result.by_arm["bare"].actions == {"proxy": 0}
    assert result.by_arm["frail"].ending == "tool_crash"
    assert "status 7" in result.by_arm["frail"].detail


# It drops our headers and forges one. With $ASIDE it first asks a question of its own.
ASIDE = """\
        del self.headers["x-tarebench-thread"], self.headers["x-tarebench-changed"]
        self.headers["x-tarebench-sent"] = "0"
        if "ASIDE" in os.environ:
            own = {"model": request["model"], "max_tokens": 9, "messages": [{"role": "user", "content": "?"}]}
            aside = HTTPConnection(os.environ["UPSTREAM"].removeprefix("http://"))
            aside.request("POST", self.path, json.dumps(own), dict(self.headers))
            aside.getresponse().read()
"""


def output_lines(request):
    blocks = [block for turn in request["messages"] for block in turn["content"] if isinstance(block, dict)]
    return [block["content"].splitlines() for block in blocks if isinstance(block.get("content"), str)]


def test_a_trace_holds_what_the_agent_sent_and_what_a_chain_of_proxies_made_of_it(experiment):
    chain = [proxy("cut.py", env={"KEEP": 1, "ASIDE": 1}), proxy("cut.py")]
    files = {"cut.py": TRIM.replace(SENDING, ASIDE + SENDING)}
    result = experiment({"cut": {"interventions": chain}}, files=files)
    [path] = (result.run.path / "traces/cut").iterdir()
    trace = read_trace(path)
    assert set(trace.calls) == {call.id for call in result.calls_of("cut")}
    calls = list(trace.calls.values())
    assert {(call.request["max_tokens"], call.sent) for call in calls[::2]} == {(9, None)}
    assert [call.sent for call in calls[1::2]] == list(trace.sent.values())
    before, after = output_lines(calls[-1].sent.request), output_lines(calls[-1].request)
    assert max(map(len, before)) > 1
    assert after == [lines[-1:] for lines in before]


def test_a_proxy_that_hangs_cannot_outlast_the_trial(experiment):
    hang = f"        len(request['messages']) > 2 and __import__('time').sleep(999)\n{SENDING}"
    arms = {"mute": {"interventions": [proxy("mute.py")]}}
    result = experiment(arms, "limits.seconds=3", files={"mute.py": TRIM.replace(SENDING, hang)})
    assert result.by_arm["mute"].ending == "time_limit"


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        ("import a_missing_package", "No module named 'a_missing_package'"),
        (
            TRIM.replace(
                SENDING,
                "        self.send_response(200); self.send_header('content-type', 'application/json')\n"
                f"""        self.end_headers(); return self.wfile.write(b'{{"content": []}}')\n{SENDING}""",
            ),
            "no request reached the meter",
        ),
    ],
    ids=["missing", "bypassed"],
)
def test_a_broken_proxy_stops_the_run_before_any_spend(experiment, program, complaint):
    result = experiment({"tool": {"interventions": [proxy("tool.py")]}}, files={"tool.py": program})
    assert (result.code, result.calls, result.outcomes) == (1, [], [])
    assert "the canary of the arm tool failed" in " ".join(result.err.split())
    assert complaint in " ".join(result.err.split())


@pytest.mark.installs
def test_distils_hidden_expand_calls_are_in_the_ledger(experiment):
    defaults = [{"/arm@arms.distil": "distil_proxy"}, {"/arm@arms.forward": "distil_passthrough"}]
    result = experiment({}, "provider.expand_chance=1", "model=claude-sonnet-4-6", defaults=defaults)
    assert result.code == 0, result.err
    assert all(outcome.solved for outcome in result.outcomes)
    calls = result.calls_of("distil")
    expands = [call for call in calls if "distil_expand" in call.tools_called]
    [path] = (result.run.path / "transcripts/distil").iterdir()
    seen_by_agent = path.read_text().count('"role": "assistant"')
    assert expands
    assert len(calls) == seen_by_agent + len(expands)
    assert result.summary["arms"]["distil"]["cost_usd"] == pytest.approx(sum(c.cost_usd for c in calls))
    assert result.by_arm["distil"].actions["proxy"]
    assert result.by_arm["distil"].claims["tokens_saved"] > 0
    assert result.by_arm["forward"].actions == {"proxy": 0}
    assert "tokens saved, by the tool" in result.out
