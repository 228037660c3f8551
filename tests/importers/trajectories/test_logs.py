"""Branches, unfinished usage, ATIF and mini-swe-agent, through the commands that read them."""

import json

import pytest

from tarebench.importers.trajectories import read_trajectories
from tarebench.wire.anthropic.messages import of_type
from tests.support.transcripts import reply, result, use, user, write

SONNET = "claude-sonnet-5-5"


@pytest.fixture
def cases(data):
    return data.parent / "cases"


@pytest.fixture
def ask(cli):
    return lambda *words: json.loads(cli(*words, "--json").out)


def linked(line, uuid, parent):
    return line | {"uuid": uuid, "parentUuid": parent}


def atif(*steps, name="terminus-2", **fields):
    numbered = [{"step_id": number, "message": "", **step} for number, step in enumerate(steps, 1)]
    agent = {"name": name, "version": "1", "model_name": SONNET}
    return {"schema_version": "ATIF-v1.7", "agent": agent, "steps": numbered, **fields}


def step(prompt=1000, output=100, **fields):
    metrics = {"prompt_tokens": prompt, "completion_tokens": output, "cost_usd": 0}
    return {"source": "agent", "message": "ok", "metrics": metrics, **fields}


GO = {"source": "user", "message": "go"}


@pytest.mark.parametrize(
    ("name", "conversations", "requests", "tokens"),
    [("side", 5, 17, 49_435), ("side_ids", 5, 17, 49_435), ("rewind", 2, 4, pytest.approx(8100, rel=0.01))],
)
def test_a_replay_follows_branches(ask, cases, name, conversations, requests, tokens):
    found = ask("replay", cases / "transcript-branches" / name, "--arm", "truncate")
    assert (found["trajectories"], found["requests"]) == (conversations, requests)
    assert found["plain"]["prompt_tokens"] == tokens


def test_parallel_results_notes_and_a_withdrawn_prompt_are_no_branches(tmp_path):
    lines = [
        linked(user("go"), "u", None),
        linked(reply("m1", use("a")), "a", "u"),
        linked(reply("m1", use("b")), "b", "a"),
        linked(result("b", "two"), "rb", "b"),
        linked(result("a", "one"), "ra", "a"),
        linked({"type": "attachment"}, "note", "ra"),
        linked(user("withdrawn"), "w", "note"),
        linked(reply("m2"), "m2", "note"),
        linked(user("more"), "v", "not in the file"),
        linked(reply("m3"), "m3", "v"),
    ]
    [run] = read_trajectories([write(tmp_path / "s.jsonl", *lines)])
    assert [block["content"] for block in run.messages[2]["content"]] == ["two", "one"]
    assert run.steps == [1, 3, 5]


def test_usage_from_a_streams_start_is_estimated_and_marked(cli, ask, cases, tmp_path):
    folder = cases / "transcript-unfinished-usage"
    found = ask("ceiling", folder)
    assert found["spend_usd"] == pytest.approx(0.085, rel=0.01)
    assert found["coverage"]["estimated_calls"] == 1
    bill = write(tmp_path / "bill.csv", "date,cost", "2026-12-01,0.09")
    for command in (["ceiling", folder], ["replay", folder, "--arm", "noop"], ["reconcile", folder, bill]):
        done = cli(*command)
        assert "partly estimated" in " ".join((done.out + done.err).split())


def test_a_line_with_a_stop_reason_settles_its_reply(ask, tmp_path):
    start, end = reply("m", use("a", text="x" * 4000), output_tokens=1), reply("m", output_tokens=700)
    end["message"]["stop_reason"] = "tool_use"
    found = ask("ceiling", write(tmp_path / "s.jsonl", start, end, start))
    assert (found["spend_usd"], found["coverage"]["estimated_calls"]) == (0.009, 0)


def test_real_sessions_price_to_their_own_totals_in_both_forms_and_count_once(ask, data):
    totals = []
    for folder in (data / "trajectories").iterdir():
        totals.append(
            json.loads((folder / "trajectory.json").read_bytes())["final_metrics"]["total_cost_usd"]
        )
        steps = []
        for file in (folder / "trajectory.json", folder / "session.jsonl"):
            found = ask("ceiling", file)
            assert found["spend_usd"] == pytest.approx(totals[-1], abs=1e-8)
            assert (found["skipped"], found["coverage"]["estimated_calls"]) == ({}, 0)
            [run] = read_trajectories([file])
            assert "No result was recorded" not in json.dumps(run.messages)
            steps.append((len(run.steps), len(list(of_type(run.messages, "tool_result")))))
        assert steps[0] == steps[1]
    assert len(totals) == len(list(read_trajectories([data / "trajectories"]))) == 6
    assert ask("ceiling", data / "trajectories")["spend_usd"] == pytest.approx(sum(totals))


def test_a_replay_keeps_the_cache_lifetime_that_atif_records(ask, data):
    file = data / "trajectories/large-scale-text-editing__Xy2jRvB/trajectory.json"
    tokens = ask("replay", file, "--arm", "noop")["plain"]["tokens"]
    assert tokens["cache_write_1h"] > tokens["cache_write_5m"] == 0


def test_atif_steps_without_usage_are_unpriced_and_copied_ones_are_not_paid_again(ask, tmp_path):
    compaction = {"source": "system", "extra": {"context_management": {"boundary": "replace"}}}
    steps = [GO, step(is_copied_context=True), GO, step(), GO, step(0, 0), compaction, GO, step(output=None)]
    file = write(tmp_path / "t.json", atif(*steps, subagent_trajectories=[atif(GO, step())]))
    found = ask("ceiling", file)
    assert (found["calls"], found["coverage"]["unpriced_calls"]) == (4, {SONNET: 2})
    assert found["measured"]["subagent_share"] == 0.5
    assert [run.steps for run in read_trajectories([file])] == [[3, 5], [1], [1]]


def test_claude_codes_unfinished_usage_is_estimated_in_atif_too(ask, tmp_path):
    call = {"tool_call_id": "a", "function_name": "Write", "arguments": {"text": "x" * 32_000}}
    steps = [GO, step(output=2), {"source": "agent", "tool_calls": [call]}]
    found = ask("ceiling", write(tmp_path / "t.json", atif(*steps, name="claude-code")))
    assert (found["calls"], found["coverage"]["estimated_calls"]) == (1, 1)
    assert found["spend_usd"] == pytest.approx(0.082, rel=0.01)


def test_mini_swe_agents_commands_become_calls(ask, cases):
    file = cases / "mini-trajectory/one.traj.json"
    found = ask("replay", file, "--arm", "truncate")
    assert (found["sources"], found["requests"]) == ({"mini-swe-agent": 1}, 2)
    assert found["recorded"]["spend_usd"] is None
    [run] = read_trajectories([file])
    assert run.messages[1]["content"][0]["input"] == {"command": "ls | wc -l"}
    assert run.messages[2]["content"][0]["content"] == "3"


def test_mini_swe_agents_usage_is_priced_by_its_lifetime_with_rejected_replies(ask, tmp_path):
    details = {"cached_tokens": 5000, "cache_creation_token_details": {"ephemeral_1h_input_tokens": 4000}}
    usage = {"prompt_tokens": 10_000, "completion_tokens": 100, "prompt_tokens_details": details}
    extra = {"cost": 0.0, "response": {"model": SONNET, "created": 1_796_100_000, "usage": usage}}
    bash = {"name": "bash", "arguments": '{"command": "ls"}'}
    response = {"object": "response", "model": SONNET, "usage": {"input_tokens": 1000, "output_tokens": 100}}
    messages = [
        {"role": "user", "content": "go"},
        {"role": "user", "content": "Call a tool.", "extra": extra},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "a", "function": bash}], "extra": extra},
        {"role": "tool", "tool_call_id": "a", "content": "one"},
        response | {"output": [{"type": "function_call", "call_id": "b", **bash}]},
        {"type": "function_call_output", "call_id": "b", "output": "two"},
        {"role": "exit", "content": "done"},
    ]
    run = {"trajectory_format": "mini-swe-agent-1.1", "messages": messages}
    write(tmp_path / "job/mini-swe-agent.trajectory.json", run)
    write(tmp_path / "job/trajectory.json", atif(GO, step(), name="mini-swe-agent", session_id="made up"))
    each = (1000 * 2 + 5000 * 0.1 + 4000 * 4 + 100 * 10) / 1e6
    assert ask("ceiling", tmp_path / "job")["spend_usd"] == pytest.approx(2 * each + 0.003)
    [run] = read_trajectories([tmp_path / "job"])
    assert [block["content"] for block in of_type(run.messages, "tool_result")] == ["one", "two"]


@pytest.mark.parametrize("command", [["ceiling"], ["replay", "--arm", "noop"]])
@pytest.mark.parametrize(
    "later", [{"schema_version": "ATIF-v2.0"}, {"trajectory_format": "mini-swe-agent-2"}]
)
def test_a_later_version_is_refused_or_counted(cli, ask, tmp_path, command, later):
    done = cli(*command, write(tmp_path / "job/later.json", later | {"steps": [], "history": []}))
    assert done.code == 2 and next(iter(later.values())) in done.err
    write(tmp_path / "job/known.json", atif(GO, step()))
    write(tmp_path / "job/broken.json", atif(GO, step(-1)))
    assert ask(*command, tmp_path / "job")["skipped"] == {
        "files of an unknown version": 1,
        "malformed runs": 1,
    }
