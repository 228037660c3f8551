"""What is sent to a provider, and what is paid for."""

import json
import subprocess

import pytest

from tarebench.studies.equivalence import harness
from tests.support.upstream import call, error, message

HAIKU = "model=claude-haiku-5-5"


def decide(action="respond", target=""):
    return message(call("decide", action=action, target=target))


@pytest.fixture
def paid(study, upstream):
    upstream.answer = lambda request: decide("respond" if len(request["messages"]) > 1 else "get_user")

    def command(*overrides, limit=1, exploratory=True, **settings):
        return study(
            *upstream.paid, "budget_usd=50", f"exploratory={exploratory}", *overrides, limit=limit, **settings
        )

    return command


def sent(upstream):
    return [seen["body"] for seen in upstream.seen]


def test_nothing_is_sent_without_a_budget_or_for_a_fake(study, upstream):
    assert "needs a budget" in study(*upstream.paid).err
    assert "provider=simulated" in study(*upstream.paid, "budget_usd=1", "study.grader=oracle").err
    assert not upstream.seen


def test_nothing_is_paid_for_a_compressor_that_changes_no_case(paid, upstream):
    # It counts lines, and these results have one.
    result = paid("study.compressor.kind=digest", experiment="model_migration", limit=7)
    assert (result.code, upstream.seen) == (2, [])
    assert "changes no held-out case" in result.err


def test_each_view_shows_what_its_name_says_through_one_strict_tool(paid, upstream):
    result = paid(HAIKU, "workers=1", "suite.held_out=1", limit=4)
    views = {}
    for made, body in zip(result.calls, sent(upstream), strict=True):
        assert body["tools"][0]["strict"] and "output_config" not in body
        if made.trial.task.endswith("@5"):
            cut = ["handle=" in str(turn) for turn in body["messages"][2::2]]
            views[made.thread] = (cut, len(body["tools"]), body["tool_choice"]["type"])
    assert views == {
        "full": ([False, False], 1, "tool"),
        "full_again": ([False, False], 1, "tool"),
        "newest": ([False, True], 1, "tool"),
        "newest_expand": ([False, True], 2, "any"),
        "served": ([True, True], 1, "tool"),
        "served_expand": ([True, True], 2, "any"),
        "control": ([], 1, "tool"),
    }


def test_a_model_that_refuses_a_forced_choice_is_asked_once_with_it(paid, upstream):
    upstream.script = [error(400, "invalid_request_error", "tool_choice: not supported")]
    result = paid(HAIKU, "workers=1", "effort=low")
    assert result.code == 0 and result.rows[0]["decided"]
    assert [body["tool_choice"]["type"] == "auto" for body in sent(upstream)] == [False] + [True] * 7
    assert all(body["output_config"] == {"effort": "low"} for body in sent(upstream))


def test_effort_is_not_sent_to_a_model_that_would_refuse_it(paid, upstream):
    assert paid("model=claude-haiku-4-5", "effort=low").rows[0]["effort"] == ""
    assert not any("output_config" in body for body in sent(upstream))


def test_prose_gets_one_reminder_and_never_counts_as_agreement(paid, upstream):
    upstream.answer = lambda request: message()
    (row,) = paid().rows
    assert len(upstream.seen) == 14
    assert not any(row[name] for name in ("decided", "self_consist_act", "equiv_expand_act", "trunc_detect"))


@pytest.mark.slow
def test_a_run_stopped_by_its_budget_resumes_without_paying_twice(paid, upstream, cli):
    first = paid("budget_usd=0.25", limit=7)
    assert first.code == 1 and 0 < upstream.dollars <= 0.25 and "Raise budget_usd" in first.err
    assert not first.summary["complete"] and "What has run" in first.out
    status = json.loads(cli("migration", first.run.path, "--status", "--json").out)["grader"]
    assert (status["planned"], status["calls"]) == (7, len(upstream.seen))
    for _ in range(2):
        again = paid(limit=7)
        assert again.code == 0 and len(upstream.seen) == 7 * 7
    assert again.summary["spend_usd"] == pytest.approx(float(upstream.dollars))
    assert (
        again.summary["evidence"] == "unverified" and again.summary["variants"]["grader"]["status"] == "pass"
    )


@pytest.mark.slow
@pytest.mark.parametrize("fault", [error(500), error(400, "invalid_request_error")])
def test_a_failing_provider_stops_the_run_and_is_scored_against_nobody(paid, upstream, fault):
    answer, upstream.answer = upstream.answer, lambda request: fault
    result = paid("provider.retries=0", "retries=0", "workers=1", limit=7)
    assert result.code == 1 and not result.rows and len(upstream.seen) <= 21
    assert (result.run.path / "report.html").exists()
    upstream.answer = answer
    assert all(row["decided"] for row in paid(limit=7).rows)


def test_a_case_that_the_provider_will_not_take_is_dropped_and_the_run_completes(paid, upstream):
    answer = upstream.answer

    def refuse_the_first_case(request):
        first, this = (
            str(body["messages"][0]).split("customer")[1][:3] for body in (sent(upstream)[0], request)
        )
        return error(400, "invalid_request_error") if this == first else answer(request)

    upstream.answer = refuse_the_first_case
    result = paid("workers=1", "retries=0", limit=3)
    assert result.code == 0 and result.summary["complete"] and len(result.summary["dropped"]) == 1
    assert result.summary["cases"] == 2 and result.summary["variants"]["grader"]["rates"]["decided"] == 1


def test_saved_answers_are_regraded_with_no_call(paid, upstream, cli):
    upstream.answer = lambda request: decide(target=str(len(upstream.seen)))
    folder = paid("workers=1").run.path
    for match, kept in (("action", 1), ("target", 0)):
        summary = json.loads(cli("migration", folder, "--match", match, "--json").out)
        assert summary["variants"]["grader"]["rates"]["self_consist_act"] == kept
    assert len(upstream.seen) == 7


@pytest.mark.slow
def test_other_settings_or_another_harness_are_not_mixed_in_unasked(paid, upstream, monkeypatch):
    assert paid("budget_usd=0.25", limit=7).code == 1
    assert "repeats: was 1, now 2" in paid("repeats=2", limit=7).err
    monkeypatch.setattr(harness, "version", lambda: "later")
    before, refused = len(upstream.seen), paid(limit=7)
    assert refused.code == 2 and "mix_harnesses" in refused.err and len(upstream.seen) == before
    assert "mix versions of the harness" in paid("study.mix_harnesses=true", limit=7).out


@pytest.mark.slow
def test_a_registered_migration_earns_rung_c_and_loses_its_lock_with_another_metric(
    paid, upstream, cli, record
):
    design = ["name=ours", "provider.serves=claude", "repeats=1", "arms.incumbent.model=opus"]
    suite = [f"suite.path={record()}", "suite.limit=1"]
    assert cli("register", "+experiment=model_migration", *upstream.paid, *design, *suite).code == 0
    for words in (
        ["init"],
        ["add", "conf"],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "Lock"],
    ):
        subprocess.run(["git", *words], check=True, capture_output=True)
    refused = paid(
        *design, "analysis.metric=equiv_distil_act", experiment="model_migration", exploratory=False
    )
    assert refused.code == 2 and "differs from its lock" in refused.err and not upstream.seen
    result = paid(*design, experiment="model_migration", exploratory=False)
    assert (result.summary["evidence"], result.summary["registered"]) == ("C", True)
    regraded = cli("migration", result.run.path, "--metric", "equiv_distil_act", "--json")
    assert not json.loads(regraded.out)["registered"]
    assert cli("publish", result.run.path).code == 0
    assert (verified := cli("verify")).code == 0, verified
