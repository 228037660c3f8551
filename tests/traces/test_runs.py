"""Traces in real runs: what they record, who can read them, and what `replay` makes of them."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

from tarebench.importers.trajectories import Skipped, read_trajectories
from tarebench.traces import TraceWriter, append_private, read_trace
from tests.support.upstream import call, error, message


def traces(result):
    return {path: read_trace(path) for path in sorted(result.run.path.glob("traces/*/*.jsonl"))}


def answered(result):
    return {id for trace in traces(result).values() for id, c in trace.calls.items() if c.sent and c.reply}


def test_a_trace_shows_what_an_intervention_cut_and_is_never_published(run, cli, upstream):
    def answer(request):
        first = len(request["messages"]) == 1
        return message(call("bash", command="seq -f 'private%g' 900")) if first else message()

    upstream.answer = answer
    result = run(*upstream.paid, "budget_usd=5", "suite.limit=1")
    assert answered(result) == {each.id for each in result.calls}
    found = traces(result)
    recorded = [each.request for trace in found.values() for each in trace.calls.values()]
    assert sorted(map(json.dumps, recorded)) == sorted(json.dumps(seen["body"]) for seen in upstream.seen)
    [[_, last]] = [trace.calls.values() for path, trace in found.items() if path.parent.name == "truncate"]
    assert "private450" in json.dumps(last.sent.request) and "private450" not in json.dumps(last.request)
    assert not any("sk-dummy" in path.read_text() for path in found)

    assert cli("publish", result.run.path).code == 0 and cli("site", "--out", "site").code == 0
    public = [path for folder in ("results", "site") for path in Path(folder).rglob("*") if path.is_file()]
    assert {path.parts[0] for path in public} == {"results", "site"}
    assert not any(b"private1" in path.read_bytes() or "traces" in path.parts for path in public)


def test_traces_can_be_switched_on_at_a_resume(run, upstream):
    def limited(request):
        return message() if len(upstream.seen) < 2 else error(401, "authentication_error")

    upstream.answer = limited
    settings = [*upstream.paid, "budget_usd=5", "suite.limit=1", "workers=1"]
    first = run(*settings, "traces=false")
    assert first.code != 0 and first.calls and not (first.run.path / "traces").exists()
    upstream.answer = lambda request: message()
    second = run(*settings)
    assert second.code == 0 and answered(second) == {c.id for c in second.calls} - {c.id for c in first.calls}
    assert "traces" not in (second.run.path / "manifest.json").read_text()
    assert len(list(read_trajectories([second.run.path]))) == 3


def test_a_trace_that_cannot_be_written_costs_no_trial(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/traces").touch()
    result = run("suite.limit=1", "provider.solve_chance=1")
    assert result.code == 0 and [outcome.solved for outcome in result.outcomes] == [True] * 3


@pytest.mark.parametrize("delegation", [False, True])
def test_the_builtin_agent_replays_to_the_same_figures_from_either_record(run, cli, tmp_path, delegation):
    folder = run("suite.limit=1", f"agent.delegation={delegation}").run.path
    figures = []
    for gone in ("nothing", "transcripts", "traces"):
        shutil.copytree(folder, tmp_path / gone, ignore=shutil.ignore_patterns(gone))
        figures.append(json.loads(cli("replay", gone, "--arm", "mask", "--arm", "truncate", "--json").out))
    assert figures[0] == figures[1] == figures[2]
    assert figures[0]["requests"] == figures[0]["recorded"]["calls"]
    assert (figures[0]["trajectories"] > 3) == delegation


def test_another_agents_side_calls_retries_and_compactions_are_each_replayed_once(tmp_path):
    path, skipped = tmp_path / "traces/arm/task.0.0.jsonl", Skipped()
    writer, tools = TraceWriter(partial(append_private, path)), [{"name": "Read", "input_schema": {}}]
    for number, (thread, texts) in enumerate(
        [
            ("main", "a"),
            ("main", "T"),
            ("main", "abc"),
            ("main", "abc"),
            ("sub", "s"),
            ("main", "abcde"),
            ("main", "Sdefg"),
        ]
    ):
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
        request = {"model": "m", "system": "Mine.", "tools": tools, "messages": messages}
        added = request | {"tools": [*tools, {"name": "expand"}]}
        writer.upstream(str(number), writer.sent(thread, request), thread, added)
        writer.reply(str(number), message({"type": "text", "text": "!"}, call("expand")))
    writer.sent("main", {"messages": 1})
    runs = list(read_trajectories([path], skipped))
    assert {
        run.id.removeprefix("arm/task.0.0/"): [
            "".join(block["text"] for turn in run.messages[: step + 1] for block in turn["content"])
            for step in run.steps
        ]
        for run in runs
    } == {"main": ["ab", "abcd", "abcde!"], "main/2": ["T!"], "main/3": ["Sdefg!"], "sub": ["s!"]}
    assert all((run.system, run.tools) == ("Mine.", tools) for run in runs)
    assert skipped == {"malformed requests": 1}
