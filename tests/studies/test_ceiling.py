import json

import pytest

from tests.support.transcripts import metered, reply, write

SUB = {"isSidechain": True, "agentId": "x"}


@pytest.fixture
def ceiling(cli):
    def command(*arguments):
        done = cli("ceiling", *arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    return command


@pytest.mark.parametrize(("name", "usd"), [("plain", 0.022436), ("subagent", 0.06365), ("", 0.086086)])
def test_repeated_usage_lines_count_once_and_subagents_files_count(ceiling, cli, data, name, usd):
    found = ceiling(data / "claude-code" / name)
    assert (found["spend_usd"], found["skipped"], found["evidence"]) == (usd, {}, "B")
    replay = ("replay", data / "claude-code" / name, "--arm", "noop")
    assert json.loads(cli(*replay, "--json").out)["recorded"]["spend_usd"] == usd
    assert f"Recorded usage: ${usd:.4f} " in cli(*replay).out


def test_the_gap_is_given_by_class_and_by_day(ceiling):
    before, after = (ceiling("opus", "sonnet", "--date", day) for day in ("2026-10-02", "2026-12-01"))
    assert before["evidence"] == "A"
    assert before["prices"]["classes"]["output"]["gap"] == 0.5
    assert [found["prices"]["classes"]["cache_read"]["gap"] for found in (before, after)] == [0, 0.5]


def test_routing_and_cutting_multiply_and_do_not_add(ceiling):
    found = ceiling("--subagent-share=40%", "--price-gap=0.5", "--routable-share=0,5", "--cutting=20%")
    assert found["ceiling"] == pytest.approx({"routing": 0.1, "cutting": 0.2, "combined": 0.28})


def test_factors_and_both_directions_of_rerouting_are_measured(ceiling, cli, tmp_path):
    # 1,000 tokens in and 100 out cost $0.003 on Sonnet, $0.006 on Opus and $0.00015 on Haiku.
    write(tmp_path / "p/s.jsonl", reply("m1"), reply("m2", model="claude-opus-5-5", second=60))
    write(
        tmp_path / "p/s/subagents/agent-x.jsonl",
        reply("m3", model="claude-opus-5-5", second=1, line=SUB),
        reply("m4", model="claude-haiku-5-5", second=61, line=SUB),
        reply("m5", model="novel\x1b[2J", second=62, line=SUB, cache_read_input_tokens=5),
    )
    found = ceiling(tmp_path / "p", "--to", "sonnet")
    assert found["spend_usd"] == 0.01515
    assert found["coverage"]["calls"] == 0.8
    assert found["factors"]["price_gap"] == pytest.approx(0.5)
    assert found["ceiling"]["routing"] == pytest.approx(0.003 / 0.01515)
    assert found["units"]["used"] == pytest.approx(100 * 0.01515 / 0.018)
    one = {"calls": 1, "work_tokens": 1100, "cache_tokens": 0}
    assert found["rerouted"]["cheaper"] == found["rerouted"]["dearer"] == one
    assert found["rerouted"]["unknown"] == one | {"cache_tokens": 5}
    text = cli("ceiling", tmp_path / "p").out
    assert "save" not in text and "\x1b" not in text


def test_a_long_prompt_is_repriced_at_the_cheaper_models_dearer_tier(ceiling, tmp_path):
    file = write(tmp_path / "s.jsonl", reply("m1", line=SUB, input_tokens=200_000, output_tokens=0))
    assert ceiling(file)["factors"]["price_gap"] == pytest.approx(1 - 0.5 / 2)


def test_tool_output_is_priced_when_written_and_each_time_it_is_read(ceiling, tmp_path):
    turns = [(0, 1000), (1000, 5100), (6100, 100)]
    lines = (
        reply(f"m{read}", input_tokens=0, cache_read_input_tokens=read, cache_creation_input_tokens=new)
        for read, new in turns
    )
    found = ceiling(write(tmp_path / "s.jsonl", *lines))
    assert found["factors"]["cutting"] * found["spend_usd"] == pytest.approx(5000 * 2.6e-6, rel=0.02)


def test_a_meters_folder_is_not_counted_again_from_transcripts_in_it(ceiling, tmp_path):
    small = {"model": "claude-haiku-5-5", "usage": {"input": 10_000}, "thread": "sub-1"}
    calls = [metered("a", None, state="sent"), metered("a", 1), metered("b", 0.001, **small), '{"id": 3}']
    write(tmp_path / "run/calls.jsonl", *calls)
    write(tmp_path / "run/transcripts/s.jsonl", reply("m1"))
    found = ceiling(tmp_path / "run", tmp_path / "run/calls.jsonl")
    assert (found["calls"], found["spend_usd"], found["skipped"]) == (2, 1.001, {"malformed lines": 1})
    assert found["rerouted"]["cheaper"]["work_tokens"] == 10_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give two models"),
        (["opus"], "Give two models"),
        (["opus", "hiaku"], "'hiaku' has no price"),
        (["--price-gap", "0.5"], "--subagent-share"),
        (["."], "No call was found"),
        (["no/such"], "no file or folder"),
    ],
)
def test_what_is_missing_is_named(cli, arguments, message):
    done = cli("ceiling", *arguments)
    assert done.code == 2
    assert message in done.err


def test_a_transcript_that_opens_with_many_summaries_is_not_lost(ceiling, tmp_path):
    write(tmp_path / "p/a.jsonl", reply("m1"))
    write(tmp_path / "p/b.jsonl", *[{"type": "summary", "summary": "Earlier"}] * 25, reply("m2"))
    assert ceiling("p")["calls"] == 2


@pytest.mark.parametrize(("path", "message"), [("empty", "holds no calls"), ("~no-such-user/p", "no home")])
def test_a_path_that_yields_nothing_is_refused_beside_one_that_does(cli, tmp_path, path, message):
    write(tmp_path / "p/a.jsonl", reply("m1"))
    (tmp_path / "empty").mkdir()
    done = cli("ceiling", "p", path)
    assert done.code == 2 and message in done.err
