"""The pinned third-party agents, built by their Dockerfiles and run against the simulated provider."""

import json
import re
from collections import Counter

import pytest
import yaml

from tarebench.core.installed import shipped
from tarebench.importers.trajectories import read_trajectories
from tarebench.runner.canary import CANARY
from tests.support.engines import assert_shares_nothing
from tests.support.mined import awkward_suite
from tests.support.programs import RTK, TASK, sent_requests
from tests.support.proxies import TRIM, proxy

HOOK = """#!/bin/sh
echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "A note from the hook."}}'
"""


@pytest.mark.installs
def test_claude_code_is_routed_hooked_and_metered_behind_a_proxy_on_a_remote_engine(
    experiment, remote_engine
):
    tools = [
        proxy("trim.py"),
        {"kind": "router"},
        {"kind": "wrapper", "files": "tools/rtk", "command": "rtk rewrite", "rewrites": [3]},
        {"kind": "hook", "event": "PostToolUse", "files": "tools/hook", "command": "$KIT/hook"},
        {"kind": "instructions", "file": "shipped:terse/instructions.md"},
    ]
    result = experiment(
        {"control": {"plan_model": "opus"}, "tools": {"interventions": tools}},
        *("agent=claude_code", "provider.delegate_chance=1", "effort=medium", "suite.path=suite"),
        files=TASK | {"tools/rtk": RTK, "tools/hook": HOOK, "trim.py": TRIM},
    )
    assert result.code == 0, result.err
    for arm, outcome in result.by_arm.items():
        assert (outcome.ending, outcome.solved) == ("finished", True)
        assert outcome.claims["cost_usd"] == pytest.approx(sum(c.cost_usd for c in result.calls_of(arm)))
    assert_shares_nothing(remote_engine)
    routed = result.by_arm["tools"]
    assert routed.actions["proxy"] == 0
    models = [(spawn.requested_model, spawn.served_model) for spawn in routed.spawns]
    assert models == [("claude-sonnet-5-5", "claude-haiku-5-5")] * 2
    assert {(call.thread, call.served_model, call.effort) for call in result.calls_of("tools")} == {
        ("main", "claude-sonnet-5-5", "medium"),
        *((spawn.thread, "claude-haiku-5-5", "medium") for spawn in routed.spawns),
    }
    assert all(routed.actions[kind] for kind in ("router", "wrapper", "hook", "instructions"))
    sent = json.dumps(sent_requests(result, "tools"))
    assert "[shortened]" in sent
    assert "A note from the hook." in sent
    replayed = list(read_trajectories([result.run.path / "traces/tools"]))
    assert {run.id.split("/", 2)[2]: len(run.steps) for run in replayed} == Counter(
        call.thread for call in result.calls_of("tools")
    )

    # Unattended, opusplan never plans. The short report must not let that pass for a planning arm.
    assert [spawn.served_model for spawn in result.by_arm["control"].spawns] == ["claude-sonnet-5-5"] * 2
    assert result.summary["warnings"] == [
        "In 1 trial of control, the agent never planned on its plan_model. "
        "The arm was served by claude-sonnet-5-5."
    ]
    assert "Turns served by" in result.out
    assert any(version.startswith("2.1.358 ") for version in result.run.manifest.versions.values())


@pytest.mark.installs
def test_claude_code_coupled_forks_at_a_routed_subagent(experiment):
    result = experiment(
        {"routed": {"interventions": [{"kind": "router"}]}},
        *("agent=claude_code", "coupled=true", "provider.delegate_chance=1", "suite.path=suite"),
        files=TASK,
    )
    assert result.code == 0, result.err
    routed, calls = result.by_arm["routed"], result.calls_of("routed")
    assert (routed.coupling.status, routed.coupling.shared_calls, routed.solved) == ("forked", 2, True)
    assert [call.shared for call in calls[:2]] == [call.id for call in result.calls_of("control")[:2]]
    assert (calls[2].thread, calls[2].served_model) == (routed.spawns[0].thread, "claude-haiku-5-5")
    assert all(call.answered for call in calls)
    # The parent goes on with its thinking intact, and reads all that its last shared call had cached.
    warming, parent, *_ = (call for call in calls[2:] if not call.by_subagent)
    assert warming.warming
    assert parent.usage.cache_read == calls[1].usage.prompt - calls[1].usage.input > 0


def test_both_agents_apply_any_reference_that_the_simulator_gives(experiment, tmp_path):
    settings = (
        "provider.delegate_chance=0",
        f"suite.path={awkward_suite(tmp_path)}",
    )
    result = experiment(
        {"control": {"agent": {"kind": "builtin"}}, "other": {}},
        "agent=claude_code",
        "suite.limit=2",
        *settings,
    )
    assert result.code == 0, result.err
    assert [(outcome.ending, outcome.solved) for outcome in result.outcomes] == [("finished", True)] * 4


def test_a_call_that_claude_code_denies_does_not_pass_unseen(experiment):
    arms = {"control": {"agent": {"kind": "builtin"}}, "reading": {"agent": {"tools": ["Read"]}}}
    result = experiment(
        arms, "agent=claude_code", "provider.delegate_chance=0", "suite.path=suite", files=TASK
    )
    outcome = result.by_arm["reading"]
    assert (outcome.ending, outcome.solved) == ("empty_patch", False)
    assert outcome.claims["denied_calls"] >= 1
    assert any("denied a tool call" in warning for warning in result.summary["warnings"])


def test_a_router_whose_tier_has_no_alias_is_refused(experiment):
    arms = {"routed": {"interventions": [{"kind": "router", "small": "claude-haiku-4-5"}]}}
    result = experiment(
        {"control": {"agent": {"kind": "builtin"}}, **arms}, "agent=claude_code", sandbox="local"
    )
    assert (result.code, result.calls) == (2, [])
    assert "agent.haiku" in result.err


@pytest.mark.installs
def test_mini_swe_agent_solves_a_task_in_an_image_without_python(experiment, docker, tmp_path):
    wrapper = {"kind": "wrapper", "files": "tools/rtk", "command": "rtk rewrite", "rewrites": [3]}
    (folder := tmp_path / "pythonless").mkdir()
    (folder / "Dockerfile").write_text(
        f"FROM {docker.default_image}\nRUN rm -rf /usr/bin/python* /usr/lib/python3* /usr/lib/*/libssl*\n"
    )
    settings = f"image: {docker.images.build(folder)}\ngrade_command: grep -q LIMIT limits.py\n"
    task = TASK | {"suite/rename/task.yaml": TASK["suite/rename/task.yaml"] + settings}
    arms = {"control": {"agent": {"kind": "builtin"}}, "mini": {"interventions": [wrapper]}}
    result = experiment(
        arms, "agent=mini_swe_agent", "effort=low", "suite.path=suite", files=task | {"tools/rtk": RTK}
    )
    assert result.code == 0, result.err
    outcome, calls = result.by_arm["mini"], result.calls_of("mini")
    assert (outcome.ending, outcome.solved) == ("finished", True)
    assert outcome.actions["wrapper"]
    assert outcome.claims["cost_usd"] == pytest.approx(sum(call.cost_usd for call in calls))
    assert {call.effort for call in calls} == {"low"}
    assert len(result.calls_of(CANARY)) == 1


@pytest.mark.parametrize("path", sorted(shipped("conf").glob("a*/*.yaml")), ids=lambda path: path.stem)
def test_a_stated_version_is_the_installed_and_the_documented_one(path):
    written = yaml.safe_load(path.read_text())
    for spec in (spec for spec in written.get("interventions", [written]) if "version" in spec):
        folder = shipped("agents", spec["build"].removeprefix("shipped:"))
        pins = "".join(file.read_text() for file in folder.iterdir() if file.is_file())
        assert f"=={spec['version']} " in pins or "@$VERSION" in pins
        assert re.search(
            rf"`{path.stem}`.*\| {spec['version']} \|", shipped("docs/reference/agents.md").read_text()
        )
