"""`proxy` and `wrap`, as processes."""

import json
import os
import pty
import shlex
import signal
import sys
import tarfile
import threading

import pytest
import yaml

from tarebench.core.installed import shipped
from tarebench.core.kit import locate
from tarebench.holdout.store import Holdout
from tarebench.providers.simulator.policy import Behaviour, Policy
from tarebench.providers.simulator.server import Simulator
from tests.support.live import LONG, command, send, sending, started
from tests.support.metered import ASK, CATALOG
from tests.support.upstream import Upstream, message

CALL = f"""
import os, sys, urllib.request
urllib.request.urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", {json.dumps(ASK).encode()}).read()
"""


@pytest.mark.slow
def test_a_kill_loses_no_finished_call_and_moves_no_session(tmp_path, upstream):
    gate = threading.Event()
    upstream.script = [message(), message(gate=gate)]
    proxy = command("proxy", tmp_path, upstream.url, "--port", 0, "--arm", "truncate", "--rate")
    with started([*proxy, "100%"]) as process:
        url = process.stdout.readline().strip()
        streamed = {**LONG, "stream": True}
        with sending(url, streamed, "done") as done, sending(url, streamed, "cut"):
            next(line for line in done if b"message_stop" in line)
            process.kill()
            told = process.communicate()[1]
        gate.set()
    assert "100% of new sessions" in told and told.count("is held out") == 2
    done, cut = Holdout(tmp_path).sessions()
    assert (done["cost_usd"], done["unpriced"]) == (pytest.approx(float(upstream.dollars) / 2), False)
    assert cut["unpriced"] and cut["upper_usd"] > done["cost_usd"]

    with started([*proxy, "0"]) as process:
        url = process.stdout.readline().strip()
        for name in ("done", "cut", "new"):
            send(url, LONG, name)
        process.terminate()
        assert (process.wait(), "holdout is off" in process.stderr.read()) == (0, True)
    assert [seen["body"] == LONG for seen in upstream.seen[2:]] == [True, True, False]


@pytest.mark.slow
def test_nested_wraps_share_a_session_count_once_and_pass_on_the_exit_code(tmp_path, upstream):
    agent = [sys.executable, "-c", f"{CALL}print(input(), sys.argv[1:]); sys.exit(7)", "--rate", "--", "-h"]
    inner = shlex.join(command("wrap", tmp_path, upstream.url, "--rate", 0, "--", *agent))
    script = f"{shlex.join([sys.executable, '-c', CALL])}; {inner}"
    wrap = command("wrap", tmp_path, upstream.url, "--", "sh", "-c", script)
    with Upstream() as inherited:
        environment = {"PATH": os.defpath, "ANTHROPIC_BASE_URL": inherited.url, "TAREBENCH_HOLDOUT_RATE": "1"}
        with started(wrap, env=environment) as process:
            out, err = process.communicate("typed\n")
    assert (process.returncode, out, inherited.seen) == (7, "typed ['--rate', '--', '-h']\n", [])
    assert "This session is held out" in err
    [session] = Holdout(tmp_path).sessions()
    assert session == session | {"arm": "holdout", "turns": 2, "open": False, "ending": "error"}
    assert session["cost_usd"] == pytest.approx(float(upstream.dollars))


def test_a_signal_to_wrap_reaches_the_command(tmp_path, upstream):
    agent = [sys.executable, "-c", f"{CALL}print(flush=True); input()"]
    with started(command("wrap", tmp_path, upstream.url, "--", *agent)) as process:
        process.stdout.readline()
        assert Holdout(tmp_path).sessions()[0]["open"]
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert Holdout(tmp_path).sessions()[0]["ending"] == "interrupted"


def test_ctrl_c_reaches_the_command_once_and_the_gateway_stays(tmp_path, upstream):
    agent = (
        "import os, signal; signal.pthread_sigmask(signal.SIG_BLOCK, [2]); print(os.isatty(0), flush=True)\n"
        f"signal.sigwait([2]); again = signal.sigtimedwait([2], 0.3)\n{CALL}print(again)"
    )
    keyboard, terminal = pty.openpty()
    wrap = command("wrap", tmp_path, upstream.url, sys.executable, "-c", agent)
    with started(["setsid", "--ctty", *wrap], stdin=terminal) as process:
        assert process.stdout.readline() == "True\n"
        os.write(keyboard, b"\x03")
        assert (process.stdout.read(), process.wait()) == ("None\n", 0)
    os.close(keyboard)
    os.close(terminal)
    assert Holdout(tmp_path).sessions()[0]["ending"] == "finished"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--arm", "truncat"], "Did you mean 'truncate'"),
        (["--arm", "rtk"], "acts inside the agent"),
        (["--arm", "terse"], "acts inside the agent"),
        (["--arm", "mine"], "sets model"),
        (["--cap", "0"], "cap_usd"),
        (["--upstream", "nowhere"], "write an address"),
        (["--meter-port", "1"], "go together"),
    ],
)
def test_a_wrong_set_up_is_refused_before_the_command_runs(cli, tmp_path, upstream, arguments, words):
    (tmp_path / "conf/arm").mkdir(parents=True)
    (tmp_path / "conf/arm/mine.yaml").write_text("model: opus")
    result = cli("wrap", "--upstream", upstream.url, "--store", "store", *arguments, "--", "touch", "ran")
    assert (result.code, words in result.err, (tmp_path / "ran").exists()) == (2, True, False)


def test_a_command_that_is_missing_or_makes_no_call_records_nothing(cli, tmp_path, upstream):
    wrap = ["wrap", "--upstream", upstream.url, "--store", "store", "--"]
    assert cli(*wrap, "./no-such-agent").code == 127
    assert "No session was recorded" in cli(*wrap, "true").err
    assert Holdout(tmp_path / "store").sessions() == []


@pytest.fixture(scope="module")
def claude(docker, building, tmp_path_factory):
    """The pinned executable, out of the image that trials use."""
    pinned = yaml.safe_load(shipped("conf/agent/claude_code.yaml").read_text())
    settings = dict(override.removeprefix("sandbox.").split("=") for override in building)
    images = docker.model_validate({"kind": "docker", **settings}).images
    image = images.build(locate(pinned["build"]), BASE=settings["base_image"], VERSION=pinned["version"])
    folder = tmp_path_factory.mktemp("claude")
    container = docker.client.containers.create(image, "none")
    try:
        with (folder / "kit.tar").open("wb") as file:
            file.writelines(container.get_archive("/kit/claude")[0])
    finally:
        container.remove()
    with tarfile.open(folder / "kit.tar") as tar:
        tar.extractall(folder, filter="data")
    (folder / "kit.tar").unlink()
    yield folder / "claude", pinned
    (folder / "claude").unlink()


def test_claude_code_works_in_both_arms_and_keeps_its_arm_when_resumed(tmp_path, claude):
    program, pinned = claude
    store, work = tmp_path / "store", tmp_path / "work"
    (work / "conf/arm").mkdir(parents=True)
    (work / "conf/arm/mine.yaml").write_text("interventions: [{kind: digest, verbatim: []}]")
    # The simulated model lists files with git. This gives it a long listing.
    (work / "git").write_text('#!/bin/sh\n[ "$1" != ls-files ] || seq -f "src/module_%g.py" 100\n')
    (work / "git").chmod(0o755)
    environment = {name: str(value) for name, value in pinned["env"].items()}
    environment |= {"PATH": f"{work}:{os.defpath}", "HOME": str(tmp_path), "ANTHROPIC_API_KEY": "sk-dummy"}
    agent = [program, "-p", "Look around.", "--output-format", "json", "--model", "claude-sonnet-5-5"]
    agent += ["--permission-mode", "dontAsk", "--allowedTools", "Bash"]

    def work_at(rate, *more):
        wrap = command("wrap", store, simulator.url, "--arm", "mine", "--rate", rate, "--", *agent, *more)
        with started(wrap, env=environment, cwd=work) as process:
            out, err = process.communicate("", timeout=120)
        assert (process.returncode, json.loads(out)["result"]) == (0, "I have finished."), err
        return json.loads(out) | {"told": "is held out" in err}

    with Simulator(Policy(Behaviour(expand_chance=1)), CATALOG) as simulator:
        held, treated = work_at(1), work_at(0)
        resumed = work_at(1, "--resume", treated["session_id"])
    assert [run["told"] for run in (held, treated, resumed)] == [True, False, False]
    first, second = sessions = Holdout(store).sessions()
    assert [(s["arm"], s["actions"] > 0, s["tasks"]) for s in sessions] == [
        ("holdout", False, 1),
        ("treated", True, 2),
    ]
    assert first["cost_usd"] == pytest.approx(held["total_cost_usd"])
    assert first["cost_usd"] + second["cost_usd"] == pytest.approx(simulator.dollars)
    same = {"client": f"claude-cli/{pinned['version']}", "project": first["project"], "ending": "finished"}
    assert all(s == s | same | {"simulated": True, "open": False, "unpriced": False} for s in sessions)
    calls = [entry.call for entry in Holdout(store).entries() if entry.call and entry.call.state == "ended"]
    assert {(call.purpose, call.status) for call in calls} == {("turn", 200), ("expand", 200)}
