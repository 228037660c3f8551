"""A run's tasks, a trial's steps and what tools changed, as `show` and `view` read them."""

import json
import random
import shutil
from datetime import timedelta
from functools import partial
from pathlib import Path

import pytest

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.prices import Usage
from tarebench.core.records import Charge
from tarebench.store import Run
from tarebench.traces import TraceWriter
from tarebench.viewer.diffs import diff
from tarebench.viewer.reader import RunReader
from tarebench.wire import DEFAULT_WIRE as WIRE
from tarebench.wire.anthropic.messages import mark_newest
from tarebench.wire.tags import new_tag
from tests.support.rows import MODEL, PRICES, START
from tests.support.upstream import call, message

RELEASED = Path(__file__).parents[1] / "released/project/runs"
TRIAL = Trial(task="t0", arm="cut", repeat=0)
TOOLS = [{"name": name, "description": "d" * 500, "input_schema": {}} for name in ("bash", "apply")]


class Attempt:
    """An agent that runs one command a step, behind a tool, with the trace and rows that a gateway writes."""

    def __init__(self, rows, tool=lambda request: request, tools=TOOLS):
        self.rows, self.tool, self.tag, self.number = rows, tool, new_tag("0" * 12), 0
        self.trace = TraceWriter(partial(rows.run.append_trace, TRIAL, 0))
        self.request = {"model": MODEL, "system": "Be brief.\nBe right.", "tools": tools}
        self.turns = [WIRE.user_turn("Fix it.")]

    def send(self, turns, reply, thread="main", read=None, prompt=None, model=MODEL, own=False, **fields):
        self.number += 1
        id, request = f"c{self.number}", self.request | {"messages": turns}
        sent = None if own else self.trace.sent(thread, request)
        seen = self.tool(request)
        seen = WIRE.tagged(seen | {"messages": mark_newest(seen["messages"])}, self.tag)
        self.trace.upstream(id, sent, thread, seen)
        self.trace.reply(id, reply)
        prompt = prompt or 1000 * (len(turns) // 2 + 1)
        read = prompt - 1000 if read is None else read
        charge = Charge(model=model, usage=Usage(cache_read=read, cache_write_5m=prompt - read))
        cost = dict.fromkeys(["cost_usd", "known_usd"], charge.dollars(PRICES, START.date()))
        self.rows.call(TRIAL, id=id, thread=thread, charges=[charge], model=model, **cost, **fields)

    def step(self, output="o" * 1000, text="Looking.", **billing):
        command = call("bash", self.number + 1, command=f"echo {self.number + 1}")
        reply = message({"type": "text", "text": text}, command)
        self.send(self.turns, reply, **billing)
        self.turns = self.turns + WIRE.exchange(reply, [WIRE.tool_result(command, output)])

    def run(self, steps):
        for _ in range(steps):
            self.step()
        return self.read()

    def read(self):
        return RunReader(self.rows.run.path).trial("t0", "cut")

    def totals(self):
        return RunReader(self.rows.run.path).totals().arms[1]


def cut(request, keep=200):
    return WIRE.map_results(request, lambda each: WIRE.edit_result(each.native, lambda text: text[:keep]))


def labels(trial):
    return {
        step.number: [f"{c.kind} {c.label}" for c in step.changes] for step in trial.steps if step.changes
    }


@pytest.mark.parametrize("tools", [TOOLS, []], ids=["tag in a tool", "tag in the system prompt"])
def test_the_cache_tag_and_markers_are_no_change(writer, tools):
    attempt = Attempt(writer(), tools=tools)
    trial = attempt.run(4)
    assert labels(trial) == {} and not any(step.cache_break for step in trial.steps)
    assert (attempt.totals().calls, attempt.totals().changed_calls) == (4, 0)
    assert [step.commands[0].output for step in trial.steps] == ["o" * 1000] * 3 + [None]


def test_a_cut_is_shown_once_and_counted_in_every_call_that_held_it(writer):
    attempt = Attempt(writer(), cut)
    trial = attempt.run(4)
    assert labels(trial) == {n + 1: [f"edited the output of step {n} (bash)"] for n in (1, 2, 3)}
    assert trial.steps[0].commands[0].changed_at == (2,)
    [part] = attempt.totals().parts
    assert (part.part, part.removed_chars, part.net_tokens) == ("tool_output", 2400, 600)
    assert part.net_tokens_all_calls == (1 + 2 + 3) * 200


def test_a_proxy_that_only_trims_the_tools_and_the_system_prompt_is_told_from_its_claim(writer):
    def proxy(request):
        tools = [tool | {"description": "d" * 100} for tool in reversed(request["tools"])]
        return request | {"tools": tools, "system": request["system"][:-4], "max_tokens": 9}

    attempt = Attempt(rows := writer(), proxy)
    [(step, changes)] = labels(attempt.run(5)).items()
    assert step == 1 and set(changes) == {
        "edited the definition of the tool bash",
        "edited the definition of the tool apply",
        "edited the order of the tools",
        "edited the system prompt",
        "added the setting max_tokens",
    }
    rows.end(TRIAL, claims={"tokens_saved": 3615})
    totals = attempt.totals()
    sizes = {each.part: each.net_tokens_all_calls for each in totals.parts}
    assert sizes == {"system_prompt": 5, "tool_definitions": 1000, "settings": 0}
    assert (totals.claimed_tokens, totals.changed_calls) == (3615, 5)
    assert "It changed no tool output." in totals.sentences


def test_a_message_that_a_proxy_rewrites_anew_each_time_counts_once(writer):
    def proxy(request):
        turns = request["messages"]
        return request | {"messages": [WIRE.user_turn(f"Go {len(turns)}"), *turns[1:]]}

    attempt = Attempt(writer(), proxy)
    changes = [change for step in attempt.run(3).steps for change in step.changes]
    assert [(each.kind, each.sent_chars, each.seen_chars) for each in changes] == [("edited", 7, 4)] * 3
    assert [(each.removed_chars, each.added_chars) for each in attempt.totals().parts] == [(3, 0)]


@pytest.mark.parametrize("seed", range(5))
def test_the_running_totals_equal_a_count_over_every_whole_request(writer, seed):
    rng, removed = random.Random(seed), []

    def size(request):
        return sum(piece.chars for turn in request["messages"] for piece in WIRE.pieces("messages", turn))

    def proxy(request):
        turns = cut(request, rng.choice([10, 500, 2000]))["messages"]
        turns = [each for each in turns if rng.random() < 0.8] + [WIRE.user_turn("Go on.")] * rng.randint(
            1, 3
        )
        removed.append(size(request) - size({"messages": turns}))
        return request | {"messages": turns}

    attempt = Attempt(writer(), proxy)
    attempt.run(12)
    assert sum(each.net_tokens_all_calls for each in attempt.totals().parts) == pytest.approx(
        sum(removed) / 4, abs=1
    )


@pytest.mark.parametrize(
    ("tool", "billing", "cause", "said"),
    [
        (cut, {}, "tool_output", "The tool changed the output of step 1 (bash)"),
        (lambda r: r | {"system": "New."}, {}, "system_prompt", "The tool changed the system prompt"),
        (lambda r: r | {"tools": TOOLS[::-1]}, {}, "tool_definitions", "the order of the tools"),
        (lambda r: r | {"thinking": {"type": "adaptive"}}, {}, "settings", "the setting thinking"),
        (dict, {"model": "claude-haiku-5-5"}, "model", "to claude-haiku-5-5"),
        (dict, {"started_at": START + timedelta(seconds=402)}, "wait", "400 s passed"),
        (dict, {}, "unknown", "No earlier text was edited"),
    ],
)
def test_a_cache_break_names_what_changed_before_it(writer, tool, billing, cause, said):
    attempt = Attempt(writer())
    attempt.run(3)
    attempt.tool = tool
    attempt.step(read=0, **billing)
    *earlier, broke = (step.cache_break for step in attempt.read().steps)
    assert (earlier, broke.cause, broke.lost_tokens) == ([None] * 3, cause, 3000)
    price = PRICES.models[billing.get("model", MODEL)].price(START.date())
    assert broke.extra_dollars == pytest.approx(3000 * (price.cache_write_5m - price.cache_read) / 1e6)
    assert said in broke.explanation


def test_the_agents_own_edit_breaks_the_cache_and_is_not_blamed_on_a_tool(writer):
    attempt = Attempt(writer())
    attempt.run(3)
    attempt.turns = [WIRE.user_turn("A summary."), *attempt.turns[1:]]
    attempt.step(read=0)
    last = attempt.read().steps[-1]
    assert not last.changes
    assert last.cache_break.explanation == "Since the previous call, a message of the user changed."


def test_side_calls_subagents_and_a_proxys_own_calls_break_no_cache(writer):
    attempt = Attempt(writer())
    attempt.run(2)
    attempt.send([WIRE.user_turn("Give a title.")], message())
    attempt.send([WIRE.user_turn("Summarise.")], message(), own=True)
    attempt.send([WIRE.user_turn("Search.")], message(), thread="sub1")
    trial = attempt.run(1)
    assert not any(step.cache_break or step.changes for step in trial.steps)
    assert [step.purpose for step in trial.steps] == ["turn"] * 3 + ["proxy", "turn", "turn"]
    assert [(each.thread, each.prompt, each.first_step) for each in trial.subagents] == [
        ("sub1", "Search.", 5)
    ]
    assert trial.prompt == "Fix it."


def test_a_step_is_not_read_again_with_each_later_request(writer, monkeypatch):
    attempt = Attempt(writer(), cut)
    attempt.run(60)
    read, pieces = [], WIRE.pieces
    monkeypatch.setattr(WIRE, "pieces", lambda field, item: read.append(item) or pieces(field, item))
    assert len(attempt.read().steps) == 60 and len(read) <= 6 * 60


def test_a_diff_keeps_two_lines_around_each_change():
    lines = [str(number) for number in range(20)]
    found = diff("\n".join(lines), "\n".join([*lines[:9], "new", *lines[11:]]))
    assert [f"{line.kind} {line.text}" for line in found] == [
        *("skipped 7 unchanged lines", "same 7", "same 8", "removed 9", "removed 10", "added new"),
        *("same 11", "same 12", "skipped 7 unchanged lines"),
    ]


def test_a_running_trial_grows_and_a_damaged_trace_gives_what_it_has(writer):
    attempt = Attempt(rows := writer(), cut)
    reader = RunReader(rows.run.path)
    assert not any(task.trials for task in reader.index().tasks)
    attempt.run(2)
    rows.run.append_trace(TRIAL, 0, b"damaged\n")
    attempt.step()
    rows.call(TRIAL, state="sent", charges=[], cost_usd=None, known_usd=0)
    trial = reader.trial("t0", "cut")
    assert (trial.trial.ending, trial.trial.unknown_calls) == ("unfinished", 1)
    assert [step.text for step in trial.steps] == ["Looking.", "Looking.", "", ""]
    assert all(said in " ".join(trial.notes) for said in ("still running", "damaged", "text of 1 step"))
    assert "could not be read to the end" in reader.totals().notes[-1]


def test_earlier_attempts_stay_apart_from_the_graded_one(writer):
    rows = writer()
    lost = rows.call(TRIAL, output=500)
    rows.end(TRIAL, ending="provider_outage", solved=None)
    kept = rows.call(TRIAL, attempt=1)
    rows.end(TRIAL, attempt=1)
    reader = RunReader(rows.run.path)
    [line] = reader.index().tasks[0].trials
    assert (line.attempt, line.solved, line.dollars, line.earlier_dollars) == (1, True, kept, lost)
    assert reader.trial("t0", "cut", 0, 0).trial.ending == "provider_outage"
    with pytest.raises(InputError, match="has no attempt 2"):
        reader.trial("t0", "cut", 0, 2)


def test_an_older_run_gives_its_commands_from_the_transcript():
    reader = RunReader(RELEASED / "finished")
    trial = reader.trial("table-markdown-output", "cut")
    assert trial.source == "transcript" and "no trace" in trial.notes[0] and len(trial.notes) == 1
    first = trial.steps[0].commands[0]
    assert first.input == "git ls-files | head -n 150" and first.output.startswith("README.md")
    assert trial.patch.startswith("diff --git") and trial.test_log
    spent = sum(call.known_usd for call in Run(reader.path).calls())
    assert sum(task.dollars for task in reader.index().tasks) == pytest.approx(spent)


def test_stopped_and_published_runs_say_what_they_lack(cli):
    assert "2 of the 4 planned trials" in cli("show", RELEASED / "stopped").out
    published = min((Path(__file__).parents[2] / "results/quickstart").iterdir())
    [trial, *_] = json.loads(cli("show", published, "table-markdown-output", "--json").out)["trials"]
    assert trial["source"] == "rows" and trial["steps"][0]["dollars"] > 0
    assert trial["notes"][0].startswith("A published result")


def test_the_list_is_sorted_and_filtered(writer, cli):
    rows = writer(tasks=3)
    for block in rows.blocks:
        for trial in block:
            rows.call(trial, output=1000 * (int(trial.task[1]) + 1))
            failed = trial == TRIAL
            rows.end(trial, solved=not failed, ending="step_limit" if failed else "finished")

    def listed(*options):
        return [
            each["task"] for each in json.loads(cli("show", rows.run.path, "--json", *options).out)["tasks"]
        ]

    assert listed() == ["t0", "t2", "t1"]
    assert listed("--sort", "cost", "--limit", 2) == ["t2", "t1"]
    assert listed("--disagree") == listed("--ending", "step_limit") == ["t0"]
    assert "not solved, step_limit" in cli("show", rows.run.path).out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["finished", "markdown"], "Did you mean 'table-markdown-output'?"),
        (["finished", "cache-eviction-order", "--arm", "plan"], "Did you mean 'plain'?"),
        (["finished", "cache-eviction-order", "--step", "0"], "Steps count from 1"),
        (["finished", "cache-eviction-order", "--repeat", "3"], "No such trial"),
        (["finished", "--ending", "steplimit"], "Did you mean 'step_limit'?"),
        (["finished", "--step", "0"], "--step needs a TASK"),
        (["equivalence"], "no trials of an agent"),
        (["absent"], "not a run's folder"),
    ],
)
def test_bad_input_gets_a_short_error(cli, arguments, said):
    result = cli("show", RELEASED / arguments[0], *arguments[1:])
    assert (result.code, result.out) == (2, "") and said in result.err


def test_a_models_text_stays_text_in_the_terminal(writer, cli):
    attempt, text = Attempt(rows := writer(), partial(cut, keep=5)), "\x1b[2J[red]a\ud83d\x9b\rb\nStep 9"
    for _ in range(2):
        attempt.step(output=text, text=text)
    out = cli("show", rows.run.path, "t0").out
    assert "│ \\x1b[2J[red]a?\\x9b\\rb\n  │ Step 9" in out and not set(out) & set("\x1b\x9b\r")
    assert json.loads(attempt.read().model_dump_json())["steps"][0]["text"] == text.replace("\ud83d", "?")


@pytest.mark.slow
def test_a_real_runs_masking_is_marked_where_it_broke_the_cache(run, cli):
    mask = "arms.truncate.interventions=[{kind:mask,keep:1,batch:2}]"
    folder = run("suite.limit=1", "provider.solve_chance=1", mask).run.path
    reader = RunReader(folder)
    [task] = reader.index().tasks
    control, masked = (reader.trial(task.task, arm) for arm in ("control", "truncate"))
    assert not any(step.changes or step.cache_break for step in control.steps)
    broken = [step for step in masked.steps if step.cache_break]
    assert broken and all(step.changes and step.cache_break.cause == "tool_output" for step in broken)
    assert masked.steps[-1].cumulative_dollars == pytest.approx(masked.trial.dollars)
    assert "The cache broke" in cli("show", folder, task.task).out

    shutil.rmtree(folder / "traces")
    untraced = reader.trial(task.task, "truncate")
    assert [[c.input for c in s.commands] for s in untraced.steps] == [
        [c.input for c in s.commands] for s in masked.steps
    ]
    assert "no trace" in untraced.notes[0]
