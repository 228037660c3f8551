import json

import pytest

from tarebench.runner.canary import CANARY
from tests.support.programs import RTK

ARMS = [{"/arm@arms.rtk": "rtk"}, {"/arm@arms.terse": "terse"}]


@pytest.mark.parametrize("sandbox", ["local", "docker"])
def test_a_wrapper_and_instructions_reach_the_model(experiment, sandbox):
    result = experiment({}, sandbox=sandbox, defaults=ARMS, files={"tools/rtk": RTK})
    assert all(outcome.solved for outcome in result.outcomes)
    assert result.by_arm["terse"].actions == {"instructions": 1}
    [path] = (result.run.path / "transcripts/rtk").iterdir()
    assert (
        result.by_arm["rtk"].actions == {"wrapper": path.read_text().count("[shortened]")} != {"wrapper": 0}
    )
    assert "rtk git" not in path.read_text()
    assert len(result.calls_of(CANARY)) == 2


def test_a_wrapper_that_cannot_run_stops_the_run_before_any_spend(experiment):
    result = experiment({}, sandbox="local", defaults=ARMS[::-1], files={"tools/rtk": "#!/bin/sh\nabsent\n"})
    assert (result.code, result.calls) == (1, [])
    assert "status 127" in " ".join(result.err.split())


@pytest.mark.parametrize(
    "script",
    [
        "#!/bin/sh\npython3 -c 'import absent'\n",
        "#!/bin/sh\npython3 absent.py\n",
        "#!/bin/sh\nabsent | cat\n",
    ],
)
def test_a_wrapper_that_cannot_load_is_not_taken_for_one_that_declines(experiment, script):
    result = experiment({}, sandbox="local", defaults=ARMS[:1], files={"tools/rtk": script})
    assert (result.code, result.calls) == (1, [])
    assert "the wrapper did not run" in " ".join(result.err.split())


def test_a_hook_that_cannot_load_stops_the_run_before_any_spend(experiment):
    hook = {"kind": "hook", "files": "hook.py", "command": "python3 $KIT/hook.py"}
    arms = {"hooked": {"interventions": [hook]}}
    result = experiment(arms, "agent=claude_code", files={"hook.py": "import absent"})
    assert (result.code, result.calls) == (1, [])
    assert "No module named 'absent'" in " ".join(result.err.split())


def test_a_misspelt_hook_event_is_refused(experiment):
    arms = {"hooked": {"interventions": [{"kind": "hook", "event": "PostTooluse", "command": "x"}]}}
    result = experiment(arms, "agent=claude_code", sandbox="local")
    assert (result.code, result.calls) == (2, [])
    assert "'PostToolUse'?" in result.err


def test_a_wrapper_that_fails_later_is_a_crash_and_not_a_silent_control(experiment):
    frail = '#!/bin/sh\n[ "$2" = "git status" ] && exit 1\nexit 9\n'
    result = experiment({}, sandbox="local", defaults=ARMS[:1], files={"tools/rtk": frail})
    assert result.by_arm["rtk"].ending == "tool_crash"


@pytest.mark.slow
@pytest.mark.parametrize(
    "overrides",
    [
        ["+experiment=output_cutting_full", "agent=claude_code"],
        ["+experiment=output_cutting_full", "arm@arms.cutter=headroom_passthrough"],
        ["+experiment=quickstart", "agent=mini_swe_agent"],
    ],
)
def test_plan_needs_no_tool_and_no_engine(cli, monkeypatch, tmp_path, overrides):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    planned = cli("plan", *overrides, "suite.limit=2", "repeats=2", "--json")
    assert planned.code == 0, planned.err
    assert json.loads(planned.out)["trials"] >= 12
