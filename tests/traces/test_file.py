"""The trace's file: what is written reads back exactly, is small, and survives a failure."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.runner.dask.traces import TraceSender
from tarebench.traces import TraceWriter, append_private, read_trace


@pytest.fixture
def path(tmp_path):
    return tmp_path / "traces/arm/task.0.0.jsonl"


@pytest.fixture
def writer(path):
    return TraceWriter(partial(append_private, path))


def value(rng, depth=0):
    leaves = [1, 1.0, True, None, "", "#", "#" + "0" * 20, "\ud83d", "é\n" * 50, "#" * 70, [0, 1]]
    if depth > 2 or rng.random() < 0.4:
        return rng.choice(leaves)
    if rng.random() < 0.5:
        return [value(rng, depth + 1) for _ in range(rng.randrange(3))]
    return {name: value(rng, depth + 1) for name in rng.sample(["a", "b", "#"], rng.randrange(3))}


def test_requests_edited_at_random_on_many_threads_read_back_to_the_byte(writer, path):
    def converse(seed):
        rng, items, expected = random.Random(seed), [], {}
        for turn in range(100):
            start = rng.randint(0, len(items))
            items[start : start + rng.randrange(3)] = [value(rng) for _ in range(rng.randrange(4))]
            request, reply = {"messages": items, "system": value(rng)}, {"content": value(rng)}
            thread, call = f"thread-{seed % 3}", f"{seed}/{turn}"
            writer.upstream(call, writer.sent(thread, request), thread, request | {"added": 1})
            writer.reply(call, reply)
            expected[call] = json.dumps([thread, request, request | {"added": 1}, reply])
        return expected

    with ThreadPoolExecutor(6) as pool:
        expected = {call: text for each in pool.map(converse, range(6)) for call, text in each.items()}
    calls = read_trace(path).calls
    assert {
        id: json.dumps([c.thread, c.sent.request, c.request, c.reply]) for id, c in calls.items()
    } == expected


def test_changes_that_equality_misses_are_recorded(writer, path):
    message = {"a": 1, "b": 2}
    writer.sent("main", {"messages": [message]})
    message["a"] = True
    for each in (message, {"b": 2, "a": True}, OrderedDict(b=2, a=1.0)):
        writer.sent("main", {"messages": [each]})
    found = [json.dumps(sent.request["messages"][0]) for sent in read_trace(path).sent.values()]
    assert found == ['{"a": 1, "b": 2}', '{"a": true, "b": 2}', '{"b": 2, "a": true}', '{"b": 2, "a": 1.0}']


def test_400_turns_grow_with_their_new_text(writer, path):
    def result(turn, text=None, **marker):
        block = {"type": "tool_result", "tool_use_id": f"t{turn}", "content": text or f"<{turn:03}>" * 400}
        return {"role": "user", "content": [block | marker]}

    head = {"system": "Be careful. " * 500, "tools": [{"name": "bash", "description": "Runs it. " * 500}]}
    history, masked, sizes = [], [], []
    for turn in range(400):
        # The cache marker moves on, the first message changes, and upstream an older result is masked.
        clock, newest = {"role": "user", "content": f"Turn {turn}"}, result(turn, cache_control={})
        if turn >= 10:
            masked[2 * (turn - 10)] = result(turn - 10, "(masked)")
        sent = writer.sent("main", head | {"messages": [clock, *history, newest]})
        writer.upstream(str(turn), sent, "main", head | {"messages": [clock, *masked, newest]})
        reply = {"role": "assistant", "content": [{"type": "text", "text": f"[{turn:03}]" * 100}]}
        writer.reply(str(turn), reply | {"usage": {}})
        history += [result(turn), reply]
        masked += [result(turn), reply]
        sizes.append(path.stat().st_size)
    text = path.read_text()
    assert text.count("<200>") == 400 and text.count("[200]") == 100 and text.count("Be careful.") == 500
    assert sizes[399] - sizes[299] < 1.02 * (sizes[120] - sizes[20]) and sizes[399] < 400 * 2 * 2500
    assert read_trace(path).calls["399"].request["messages"][1:-1] == masked[:-2]


def test_a_request_of_30_megabytes_is_stored_once(writer, path):
    request = {"messages": [{"content": "x" * 30_000_000}]}
    writer.upstream("call", writer.sent("main", request), "main", request)
    assert read_trace(path).calls["call"].request == request and path.stat().st_size < 30_001_000


def test_a_killed_writer_leaves_a_private_trace_that_reads_wherever_it_is_torn(path):
    script = f"""if True:
        import functools, os, pathlib
        from tarebench.traces import TraceWriter, append_private
        os.umask(0)
        writer = TraceWriter(functools.partial(append_private, pathlib.Path({str(path)!r})))
        writer.upstream("a", writer.sent("main", dict(messages=["hi"])), "main", dict(messages=["ho"]))
        writer.reply("a", error="overloaded")
        os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert [each.stat().st_mode & 0o777 for each in (path, *path.parents[:2])] == [0o600, 0o700, 0o700]
    assert read_trace(path).calls["a"].error == "overloaded"
    for size in reversed(range(path.stat().st_size)):
        os.truncate(path, size)
        assert [(call.request, call.error) for call in read_trace(path).calls.values()] in (
            [],
            [({"messages": ["ho"]}, None)],
        )


def test_an_attempt_that_was_killed_before_its_first_call_starts_its_trace_afresh(writer, path):
    writer.sent("main", {"messages": ["old"]})
    os.truncate(path, path.stat().st_size - 5)
    TraceWriter(partial(append_private, path)).sent("main", {"messages": ["new"]})
    assert [sent.request for sent in read_trace(path).sent.values()] == [{"messages": ["new"]}]


@pytest.mark.parametrize("remote", [False, True])
def test_a_failed_write_ends_the_trace_with_one_warning(path, caplog, remote):
    def append(trial, attempt, lines):
        if b"lost" in lines:
            raise OSError("No space left on device")
        append_private(path, lines)

    sender = TraceSender(append)
    writer = TraceWriter(partial(sender.append if remote else append, Trial(task="t", arm="a", repeat=0), 0))
    for messages in (["kept"], ["kept", "lost"], ["kept", "lost", "later"], []):
        writer.sent("main", {"messages": messages})
        sender.flush()
    assert [sent.request for sent in read_trace(path).sent.values()] == [{"messages": ["kept"]}]
    assert caplog.text.count("No space left") == 1


@pytest.mark.parametrize(
    ("line", "error"),
    [('{"kind":"trace","schema":2}', "later release"), ("[]", "line 2: the trace is damaged")],
)
def test_a_trace_that_cannot_be_read_says_why(writer, path, line, error):
    path.write_text(f"{path.read_text()}{line}\n")
    with pytest.raises(InputError, match=error):
        read_trace(path)
