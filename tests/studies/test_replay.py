import json
from datetime import date

import pytest

from tarebench.core.installed import shipped
from tarebench.core.prices import Catalog, Usage
from tarebench.gateway.rewriter import Rewriter
from tarebench.importers.trajectories import read_trajectories
from tarebench.providers.simulator.cache import PromptCache, positions
from tarebench.studies.estimates.replayer import Replayer, build
from tarebench.wire.anthropic.messages import mark_newest
from tests.support.transcripts import reply, result, use, user, write

CODE = "".join(f"{number:6}\tsecret_{number} = compute({number})\n" for number in range(300))


def session(file, steps=3, pause=0, model="claude-sonnet-5-5", last=(), **usage):
    turns = [user("go")]
    for step in range(steps):
        said = reply(f"m{step}", use(f"t{step}"), model=model, second=step * pause, **usage)
        turns += [said, result(f"t{step}", CODE)]
    return write(file, *turns, reply("end", *last, model=model, second=steps * pause, **usage))


@pytest.fixture
def replay(cli):
    def command(*arguments):
        done = cli("replay", *arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    return command


@pytest.mark.parametrize("kind", ["noop", "mask", "digest"])
def test_hashing_only_what_changed_bills_as_the_simulator_bills_whole_requests(tmp_path, kind):
    turns = [{"role": "system", "content": "rule " * 900}, {"role": "user", "content": "go"}]
    for step in range(30):
        call = {"id": "a", "function": {"name": "look", "arguments": "{}"}}
        turns += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": f"{step}\n" * 300}]
    [run] = read_trajectories([write(tmp_path / "runs.json", [{"task_id": 0, "traj": turns}])])
    arms = {"arm": [{"kind": kind}]}
    ours = Replayer(arms, Catalog.load(), date(2026, 12, 1), "sonnet").replay(run).arms["arm"]["served"]
    cache, rewriter, whole = PromptCache(), Rewriter(build("arm", arms["arm"])), Usage()
    system = [{"type": "text", "text": run.system, "cache_control": {"type": "ephemeral"}}]
    for step in run.steps:
        request = {"model": "m", "tools": run.tools, "system": system}
        sent = positions(rewriter.rewrite(request | {"messages": mark_newest(run.messages[:step])}))
        whole += cache.read(sent, 512, 0)
        cache.write(sent, 512, 0)
    assert ours.tokens.model_copy(update={"output": 0}) == whole
    assert ours.cache_breaks == (4 if kind == "mask" else 0)


def test_fewer_tokens_are_not_taken_for_fewer_dollars_when_the_cache_breaks(replay, tmp_path):
    found = replay(session(tmp_path / "s.jsonl", steps=6), "--arm", "truncate")["arms"]["truncate"]
    assert (found["served"]["cache_breaks"], found["newest"]["cache_breaks"]) == (0, 5)
    assert found["served"]["cost_ratio"] < 1
    assert found["newest"]["token_ratio"] < 1 < found["newest"]["cost_ratio"]


def test_an_edit_whose_quote_was_cut_away_is_counted(replay, tmp_path):
    quotes = ["secret_1 = compute(1)\nsecret_2", "secret_150 = ", "never shown"]
    edits = [use("e", "MultiEdit", edits=[{"old_string": quote} for quote in quotes])]
    found = replay(session(tmp_path / "s.jsonl", last=edits), "--arm", "truncate", "--arm", "noop")
    kept = {name: paths["served"]["quotes"] for name, paths in found["arms"].items()}
    assert (found["plain"]["quotes"], kept) == (2, {"truncate": 1, "noop": 2})


@pytest.mark.parametrize(("pause", "ttl", "read"), [(10, "5m", True), (400, "5m", False), (400, "1h", True)])
def test_a_recorded_pause_outlasts_only_the_short_cache(replay, tmp_path, pause, ttl, read):
    file = session(tmp_path / "s.jsonl", pause=pause, cache_creation={f"ephemeral_{ttl}_input_tokens": 9})
    assert bool(replay(file, "--arm", "noop")["plain"]["tokens"]["cache_read"]) == read


def test_an_unpriced_model_is_never_free_and_a_resumed_session_is_paid_once(replay, tmp_path):
    for name in ("first", "resumed"):
        session(tmp_path / "s" / f"{name}.jsonl", model="novel")
    found = replay(tmp_path / "s", "--arm", "noop")
    assert found["coverage"] == {"calls": 0, "unpriced_calls": {"novel": 4}}
    assert found["plain"]["cost_usd"] is found["recorded"]["spend_usd"] is None
    assert replay(tmp_path / "s", "--arm", "noop", "--model", "opus")["plain"]["cost_usd"] > 0


@pytest.mark.slow
def test_a_simulated_run_stays_simulated_when_it_is_replayed(run, replay, cli):
    done = run("suite.limit=1", "repeats=1")
    found = replay(done.run.path, "--arm", "noop")
    assert (found["evidence"], found["requests"]) == ("simulated", len(done.calls))
    assert found["recorded"]["spend_usd"] == pytest.approx(done.summary["spend_usd"])
    assert json.loads(cli("ceiling", done.run.path, "--json").out)["evidence"] == "simulated"
    assert (
        cli("run", "+experiment=replay", f"study.paths=[{done.run.path}]", "~arms.distil", "out=again").code
        == 0
    )
    assert json.loads(cli("publish", "again", "--json").out)["evidence"] == "simulated"


@pytest.mark.parametrize(
    ("arm", "message"), [("routing", "does not rewrite"), ("mosk", "Did you mean 'mask'")]
)
def test_an_arm_that_cannot_be_replayed_is_refused(cli, tmp_path, arm, message):
    done = cli("replay", session(tmp_path / "s.jsonl"), "--arm", arm)
    assert done.code == 2
    assert message in done.err


def test_a_published_replay_holds_no_content_or_file_name_and_verifies(cli, tmp_path):
    file = session(tmp_path / "confidential.jsonl")
    assert cli("run", "+experiment=replay", f"study.paths=[{file}]", "~arms.distil", "out=out").code == 0
    assert cli("publish", "out").code == cli("verify").code == cli("site", "--out", "site").code == 0
    text = "".join(path.read_text() for path in tmp_path.glob("results/*/*/*"))
    assert "cache_breaks" in text
    assert "confidential" not in text and "secret_" not in text


@pytest.mark.slow
def test_the_published_rows_are_what_the_real_trajectories_give(data):
    pytest.importorskip("distil")
    [folder] = shipped("results", "replay").iterdir()
    manifest = json.loads((folder / "manifest.json").read_text())
    rows = [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]
    replayer = Replayer(manifest["arms"], Catalog.load(), date.fromisoformat(manifest["day"]), "sonnet")
    for run, row in list(zip(read_trajectories([data / "tau-bench"]), rows, strict=True))[::13]:
        for name, paths in replayer.replay(run).arms.items():
            assert {path: found.model_dump() for path, found in paths.items()} == row["arms"][name]
