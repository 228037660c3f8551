"""Coupled arms, against a server with a ledger of its own."""

import importlib
import json
import re
import secrets
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx2
import pytest

from tarebench.agent.builtin import Builtin
from tarebench.core.endings import Ending
from tarebench.gateway.coupling.alignment import new_cache_key, same_prompt
from tarebench.grading.harbor import Harbor
from tarebench.grading.hidden import HiddenTests
from tarebench.interventions.mask import Mask
from tarebench.providers.simulator.openai_cache import OpenAICache, prompt_of
from tarebench.publish.verify_coupling import wrongly_shared
from tarebench.traces import read_trace
from tarebench.wire import DEFAULT_WIRE, WIRES_BY_NAME
from tarebench.wire.tags import TAG, new_tag
from tests.support.coupled import FIX, LONG, ScriptedModel, cost, state
from tests.support.programs import TASK, sent_requests
from tests.support.upstream import call, error, message

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("sandbox", ["local"])]

CUT = {"interventions": [{"kind": "truncate"}]}
NOISE = "date +%s%N; mktemp -u /tmp/XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX"
LOOK_UP = ("delegate", {"prompt": "Find where the tests are and list the files. Do not edit. script:look"})
UNROUTED = ("delegate", {"prompt": "Go on. script:work"})


@pytest.fixture
def play(experiment, upstream, sandbox):
    def command(model, arms, *overrides):
        upstream.answer = model
        usual = (*upstream.paid, "budget_usd=20", "coupled=true", "suite.path=suite")
        return experiment(arms, *usual, *overrides, files=TASK, sandbox=sandbox)

    return command


def assert_spent_once(result, upstream):
    assert sum(call.spend_usd for call in result.calls) == pytest.approx(float(upstream.dollars), abs=1e-9)
    assert result.summary["spend_usd"] == pytest.approx(float(upstream.dollars), abs=1e-9)
    manifest = result.run.manifest.model_dump(mode="json")
    assert not list(wrongly_shared(SimpleNamespace(path=result.run.path, manifest=manifest)))


def assert_same_as_control(result, arm):
    def facts(name):
        outcome = result.by_arm[name]
        rows = [(call.charges, call.cost_usd, call.error, call.request) for call in result.calls_of(name)]
        return outcome.ending, outcome.solved, outcome.seconds, result.run.patch(outcome), rows

    assert state(result, arm)[0] == "shared"
    assert facts(arm) == facts("control")
    assert [call.shared for call in result.calls_of(arm)] == [call.id for call in result.calls_of("control")]


@pytest.mark.parametrize("tick", [0, 65], ids=["still cached", "the control outlasts the cache"])
def test_a_coupled_arm_is_charged_what_its_trajectory_costs_apart(play, upstream, tick):
    steps = ("ls", NOISE, "cat limits.py", LONG, FIX, "ls", "ls", "ls")
    mask = {"interventions": [{"kind": "mask", "keep": 3, "batch": 1}]}
    arms = {"cut": CUT, "mask": mask} if tick else {"cut": CUT, "twin": CUT}
    model = ScriptedModel(*steps, tick=tick)
    coupled = play(model, arms, "workers=1")
    assert coupled.code == 0, coupled.err
    assert [state(coupled, arm) for arm in arms] == [("forked", 4), ("forked", 5 if tick else 4)]
    assert all(outcome.solved for outcome in coupled.outcomes)
    assert all(call.answered for call in coupled.calls)
    assert_spent_once(coupled, upstream)
    assert sum(call.warming for call in coupled.calls_of("cut")) == 1
    # The second of two equal arms finds the first one's entries, if it must keep the control's tag.
    assert any(call.discount_usd for call in coupled.calls) == (not tick)
    seen = {
        arm: sent_requests(coupled, arm, upstream=True)[-1]["messages"][4]["content"][0]["content"]
        for arm in ("control", "cut")
    }
    assert seen["cut"] == seen["control"]

    shutil.rmtree(coupled.run.path)
    apart = play(model, arms, "workers=1", "coupled=false")
    assert all(outcome.coupling is None for outcome in apart.outcomes)
    for arm in ("control", *arms):
        assert cost(coupled, arm) == pytest.approx(cost(apart, arm), abs=1e-9), arm


def test_a_router_forks_at_its_subagent_and_meets_each_cache_as_it_would_alone(play, upstream):
    model = ScriptedModel("ls", UNROUTED, LOOK_UP, UNROUTED, FIX, look=["ls"], work=[NOISE])
    arms, settings = {"routed": {"interventions": [{"kind": "router"}]}}, ["agent.delegation=true"]
    coupled = play(model, arms, *settings)
    assert state(coupled, "routed") == ("forked", 5), coupled.err
    assert coupled.by_arm["routed"].actions == {"router": 1}
    live = [call for call in coupled.calls_of("routed") if not call.shared]
    assert (live[0].thread, live[0].served_model) == ("sub-2", "claude-haiku-5-5")
    assert_spent_once(coupled, upstream)
    shutil.rmtree(coupled.run.path)
    apart = play(model, arms, *settings, "coupled=false")
    assert cost(coupled, "routed") == pytest.approx(cost(apart, "routed"), abs=1e-9)


@pytest.mark.parametrize(
    "command", ["date +%s%N >stamp", "mkdir {folder}/once"], ids=["another file", "another status"]
)
def test_a_command_with_another_effect_makes_the_trial_run_apart(play, upstream, tmp_path, command):
    model = ScriptedModel(command.format(folder=tmp_path), LONG, FIX)
    result = play(model, {"cut": CUT, "idle": {}})
    for arm in ("cut", "idle"):
        assert state(result, arm) == ("apart", "state_differs")
        assert result.by_arm[arm].solved
        assert [(call.shared, call.warming) for call in result.calls_of(arm)] == [(None, False)] * 4
        [path] = (result.run.path / "traces" / arm).iterdir()
        assert list(read_trace(path).calls) == [call.id for call in result.calls_of(arm)]
    assert len(result.outcomes) == 3
    assert_spent_once(result, upstream)


def test_an_arm_does_not_go_on_with_the_path_of_the_controls_workspace(play):
    result = play(ScriptedModel(f"pwd; {LONG}"), {"cut": CUT})
    assert state(result, "cut") == ("apart", "state_differs")


def test_a_live_reply_that_names_a_temporary_path_of_the_controls_is_counted(play):
    model = ScriptedModel(f"{NOISE}; echo /tmp/same", LONG, "echo /tmp/same")

    def answer(request):
        if len(request["messages"]) != 7:
            return model(request)
        path = re.search(r"/tmp/\w{40}", str(request["messages"][2]))[0]
        return message(call("bash", "last", command=f"echo {path}/saved.txt"))

    result = play(answer, {"cut": CUT})
    assert state(result, "cut") == ("forked", 2), result.err
    assert result.by_arm["cut"].coupling.missing_paths == 1
    assert "In 1 trial, the model of cut named a temporary path" in str(result.summary["warnings"])


def test_an_arm_that_changes_only_the_cache_key_forks_in_a_run_that_warns_of_its_size(play, monkeypatch):
    monkeypatch.setattr(Mask, "rewrite", lambda self, request: request | {"prompt_cache_key": "one"})
    result = play(ScriptedModel(), {"keyed": {"interventions": [{"kind": "mask"}]}})
    assert state(result, "keyed") == ("forked", 0)
    assert 0 <= result.err.index("keyed can fork in at most 1 task") < result.err.index("Running")
    # A key that the agent itself chose for its session is no change.
    assert new_cache_key({"prompt_cache_key": "a"}, {"prompt_cache_key": "a"}) == new_cache_key({}, {})


def test_a_request_that_is_cached_otherwise_is_not_the_controls(sandbox):
    request = {"model": "m", "messages": [{"role": "user", "content": "Hi."}]}
    assert same_prompt(request, request | {"metadata": {"user_id": "other"}}, DEFAULT_WIRE)
    assert not same_prompt(request, request | {"cache_control": {"type": "ephemeral"}}, DEFAULT_WIRE)


def test_arms_run_apart_if_the_grade_depends_on_more_than_the_workspace(play, monkeypatch):
    monkeypatch.setattr(HiddenTests, "workspace_only", Harbor.workspace_only)
    result = play(ScriptedModel(), {"cut": CUT})
    assert state(result, "cut") == ("apart", "grader")
    assert "whole container" in " ".join(result.out.split())


def test_an_arm_with_a_planted_effect_runs_apart(experiment, sandbox):
    settings = ("coupled=true", "provider.effects.cut.cost=0.5", "suite.path=suite")
    result = experiment({"cut": CUT}, *settings, files=TASK, sandbox=sandbox)
    assert state(result, "cut") == ("apart", "planted")


def test_other_arms_run_apart_and_one_that_adds_a_tool_forks_at_once(play, upstream):
    arms = {
        "small": {"model": "claude-haiku-5-5"},
        "capped": {"agent": {"output_cap": 500}},
        "terse": {"interventions": [{"kind": "instructions", "file": "shipped:terse/instructions.md"}]},
        "digest": {"interventions": [{"kind": "digest"}]},
    }
    result = play(ScriptedModel(FIX), arms)
    assert [state(result, arm) for arm in arms] == [
        *(("apart", reason) for reason in ("model", "agent", "intervention")),
        ("forked", 0),
    ]
    assert not any(call.shared or call.warming for call in result.calls)
    assert not any(result.calls_of(arm)[0].usage.cache_read for arm in arms)


@pytest.mark.parametrize(
    ("last", "setting", "ending"),
    [
        (LONG, "limits.steps=2", "step_limit"),
        ("sleep 60", "limits.seconds=5", "time_limit"),
        (error(400, "invalid_request_error", "prompt is too long"), "seed=0", "context_limit"),
    ],
    ids=["steps", "time", "context"],
)
def test_an_unforked_arm_has_the_controls_retries_and_its_limit(play, upstream, last, setting, ending):
    importlib.import_module("anthropic")  # On a busy machine, loading it would use up the time limit.
    upstream.script += [error(529, "overloaded_error"), message(cut=3)]
    result = play(ScriptedModel(FIX, last, "ls"), {"cut": CUT}, setting)
    assert (result.by_arm["control"].ending, result.by_arm["control"].solved) == (ending, True)
    assert [call.answered for call in result.calls_of("cut")][:3] == [False, False, True]
    assert_same_as_control(result, "cut")
    assert len(upstream.seen) == len(result.calls_of("control"))


def test_an_unforked_arm_is_not_graded_again(play, tmp_path, monkeypatch):
    flaky = f"grade_command: mkdir {tmp_path}/once\n"
    monkeypatch.setitem(TASK, "suite/rename/task.yaml", TASK["suite/rename/task.yaml"] + flaky)
    result = play(ScriptedModel(FIX), {"cut": CUT})
    assert result.by_arm["cut"].solved
    assert_same_as_control(result, "cut")


def test_an_arm_waits_for_the_controls_retry_and_runs_apart_if_that_is_lost(play, upstream):
    upstream.script += [error(500)]
    retried = play(ScriptedModel(FIX), {"cut": CUT}, "provider.retries=0")
    assert retried.by_arm["cut"].coupling.control_attempt == retried.by_arm["control"].attempt == 1
    shutil.rmtree(retried.run.path)
    upstream.script += [error(500)]
    lost = play(ScriptedModel(FIX), {"cut": CUT}, "provider.retries=0", "retries=0")
    assert state(lost, "cut") == ("apart", "control_lost")


@pytest.mark.parametrize("trace_kept", [True, False])
def test_a_resume_follows_the_control_of_the_run_that_stopped(play, upstream, trace_kept):
    model = ScriptedModel("ls", LONG, FIX)

    def stop_at_the_fork(request):
        return model(request) if len(upstream.seen) <= 4 else error(402, "billing_error")

    stopped = play(stop_at_the_fork, {"cut": CUT})
    assert stopped.by_arm["cut"].ending == "usage_limit"
    model.now += 86_400
    if not trace_kept:
        [path] = (stopped.run.path / "traces/control").iterdir()
        path.write_bytes(path.read_bytes()[:-20])
    resumed = play(model, {"cut": CUT})
    assert state(resumed, "cut") == (("forked", 2) if trace_kept else ("apart", "no_trace"))
    assert len(resumed.calls_of("control")) == 4
    fork = [call for call in resumed.calls_of("cut") if call.attempt == 1 and not call.warming][2]
    assert fork.usage.cache_read == resumed.calls_of("control")[2].usage.cache_read > 0
    assert_spent_once(resumed, upstream)
    assert "coupled" in play(model, {"cut": CUT}, "coupled=false").err


def test_coupled_arms_run_on_a_cluster(play, upstream):
    settings = ("engine=dask", "engine.processes=1")
    result = play(ScriptedModel(NOISE, LONG, FIX), {"cut": CUT, "idle": {}}, *settings)
    assert state(result, "cut") == ("forked", 2), result.err
    assert_same_as_control(result, "idle")
    assert_spent_once(result, upstream)


@pytest.mark.parametrize(
    ("wire", "model"), [("openai_responses", "gpt-6.3-astra"), ("openai_chat", "gpt-5.1-codex")]
)
def test_on_openais_formats_the_arm_reads_from_the_cache_what_it_would_alone(
    experiment, sandbox, wire, model
):
    files = TASK | {"suite/rename/repo/limits.py": "LIMT = 3\n" + "# A long file, with many lines.\n" * 300}
    files["suite/rename/task.yaml"] = f"prompt: Rename LIMT to LIMIT.{' Take care.' * 500}\n"
    settings = ("coupled=true", "suite.path=suite", f"agent.wire={wire}", f"model={model}")
    result = experiment({"cut": CUT}, *settings, files=files, sandbox=sandbox)
    assert state(result, "cut") == ("forked", 3), result.err
    [path] = (result.run.path / "traces/cut").iterdir()
    rows, cache, tag = {call.id: call for call in result.calls}, OpenAICache(), new_tag("0" * 12)
    for sent in read_trace(path).calls.values():
        request = json.loads(TAG.sub(tag, json.dumps(sent.request)))
        prompt = prompt_of(WIRES_BY_NAME[wire], request, breakpoints=model == "gpt-6.3-astra")
        assert rows[sent.id].usage.model_copy(update={"output": 0}) == cache.read(prompt, 1024, 0)
        cache.write(prompt, 1024, 0)
    assert rows[sent.id].usage.cache_read


def test_parallel_subagents_get_their_own_replies_in_the_controls_order(play, upstream, monkeypatch):
    written, order = threading.Event(), ["reader", "writer"]

    def answer(request):
        """The reader's first reply comes after the writer's command, and its own command relies on that."""
        name, turns = request["messages"][0]["content"], len(request["messages"])
        if (name, turns) == ("writer", 3):
            written.set()
        written.wait(30 * (name == "reader"))
        command = {"writer": f"{FIX}; touch written", "reader": f"cat written; {NOISE}"}[name]
        return message({"type": "text", "text": command})

    def work(self, job):
        def subagent(name):
            headers = {"x-api-key": job.token, "x-claude-code-agent-id": secrets.token_hex(4)}
            turns = [{"role": "user", "content": name}]
            with httpx2.Client(transport=httpx2.HTTPTransport(uds=str(job.socket)), timeout=60) as http:
                for _ in range(2):
                    body = {"model": job.model, "max_tokens": 100, "messages": turns}
                    reply = http.post("http://gateway/v1/messages", json=body, headers=headers).json()
                    time.sleep(0.5 * (name == "writer"))
                    output = job.sandbox.run(reply["content"][0]["text"]).text or "(no output)"
                    turns += [
                        {"role": "assistant", "content": reply["content"]},
                        {"role": "user", "content": output},
                    ]

        order.reverse()
        with ThreadPoolExecutor() as pool:
            list(pool.map(subagent, order))
        return Ending.FINISHED

    monkeypatch.setattr(Builtin, "work", work)
    result = play(answer, {"cut": CUT})
    assert state(result, "cut") == ("shared", 4), result.err
    assert len(upstream.seen) == 4


def test_coupling_needs_traces(play):
    result = play(ScriptedModel(), {"cut": CUT}, "traces=false")
    assert (result.code, result.calls) == (2, [])
    assert "traces=true" in result.err
