"""Other tools' logs in older, later and unfinished forms."""

import json
import zipfile

import pytest

from tarebench.core.errors import InputError
from tarebench.importers import Pricer, Source, read_trials

MODEL = "anthropic/claude-haiku-4-5"
"""Dollars per million: 1 in, 5 out, 0.1 read, 1.25 and 2 written."""
USAGE = {"input_tokens": 1000, "output_tokens": 100}
TOKENS = {"n_input_tokens": 1000, "n_output_tokens": 100}


@pytest.fixture
def read(tmp_path):
    def read(files, *given, pricer=None):
        for name, data in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            if path.suffix == ".eval":
                with zipfile.ZipFile(path, "w") as archive:
                    for member, content in data.items():
                        archive.writestr(member, json.dumps(content))
            else:
                path.write_text(json.dumps(data))
        rows, notes = read_trials([Source(tmp_path / name, "a") for name in given or files], pricer=pricer)
        columns = ["task", "repeat", "solved", "ending", "cost_usd", "cost_low_usd"]
        return rows.reindex(columns=columns).fillna(-1), " ".join(notes)

    return read


def sample(id=1, usage=USAGE, **more):
    return {"id": id, "scores": {"match": {"value": "C"}}, "model_usage": {MODEL: usage}} | more


def log(*samples, release="0.3.298", status="success", **spec):
    spec = {"task": "t", "created": "2026-12-01T10:00:00Z", "model": MODEL} | spec
    spec["packages"] = {"inspect_ai": release}
    return {"version": 2, "status": status, "eval": spec, "samples": samples}


def trial(error=None, message="", **more):
    found = {
        "task_name": "t",
        "agent_info": {"name": "x", "model_info": {"name": MODEL}},
        "verifier_result": {"rewards": {"reward": 0}},
        "exception_info": error and {"exception_type": error, "exception_message": message},
    }
    return {"job/t__1/result.json": found | more}


def attempt(number, resolved, **more):
    return {"trial_name": f"t.{number}-of-3.run", "task_id": "t", "is_resolved": resolved} | more


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (log(sample()) | {"version": 3}, "version 3 of Inspect's format"),
        (
            {"schema_version": 3, "resolved_ids": [], "unresolved_ids": [], "error_ids": []},
            "version 3 of SWE",
        ),
        ({"resolved_ids": ["a"], "unresolved_ids": ["a"]}, "grades 'a' more than once"),
        ({"resolved_ids": [], "unresolved_ids": ["a"], "error_ids": [], "resolved_instances": 1}, "counts 1"),
        ({"resolved_ids": ["a"], "unresolved_ids": ["b"], "pass_at_5": 0.5}, "no column for task"),
        ({"no_generation": [], "no_logs": [], "resolved": ["a"]}, "the solved tasks and not the others"),
        ({"results": [attempt(1, True)], "n_resolved": 2}, "counts 2 resolved and lists 1"),
    ],
)
def test_a_file_that_only_resembles_a_known_format_is_refused(read, data, message):
    with pytest.raises(InputError, match=message):
        read({"x.json": data})


def test_later_versions_are_refused_in_folders_and_archives_too(read):
    with pytest.raises(InputError, match="version 2 of Harbor's"):
        read(trial(schema_version=2), "job")
    with pytest.raises(InputError, match="version 3 of Inspect's"):
        read({"x.eval": {"header.json": log() | {"version": 3}, "summaries.json": [sample()]}})


def test_terminal_bench_attempts_pair_by_number_and_untested_ones_fail(read):
    used = {"total_input_tokens": 1000, "total_output_tokens": 100}
    results = [attempt(3, True, **used), attempt(1, None, failure_mode="parse_error")]
    results += [attempt(2, False, total_input_tokens=0, total_output_tokens=0)]
    rows, notes = read({"run/results.json": {"results": results}}, "run", pricer=Pricer(model=MODEL))
    assert (list(rows["repeat"]), list(rows.solved)) == (["1", "2", "3"], [0, 0, 1])
    assert list(rows.cost_usd) == pytest.approx([-1, -1, 0.0015])
    assert "1 attempt counted as unsolved" in notes and "priced as uncached" in notes


@pytest.mark.parametrize(
    ("release", "ttl", "more", "micro"),
    [
        ("0.3.170", None, {"input_tokens_cache_read": 900, "total_tokens": 1100}, 690),
        ("0.3.170", None, {"input_tokens_cache_read": 900, "total_tokens": 2000}, 1590),
        ("0.3.184", None, {"input_tokens_cache_read": 900, "total_tokens": 1100}, 1590),
        ("0.3.170", None, {"reasoning_tokens": 60, "total_tokens": 1160}, 1800),
        ("0.3.170", None, {"reasoning_tokens": 60, "total_tokens": 1100}, 1500),
        ("0.3.298", "5m", {"input_tokens_cache_write": 1000}, 2750),
        ("0.3.298", "1h", {"input_tokens_cache_write": 1000}, 3500),
        ("0.3.250", "1h", {"input_tokens_cache_write": 1000, "total_cost": 0.00275}, 3500),
        ("0.3.253", "1h", {"input_tokens_cache_write": 1000, "total_cost": 0.004}, 4000),
    ],
)
def test_inspect_usage_is_priced_by_the_logs_own_conventions(read, release, ttl, more, micro):
    rows, _ = read(
        {"x.json": log(sample(usage=USAGE | more), release=release, model_args={"cache_ttl": ttl})}
    )
    assert rows.cost_usd.item() == pytest.approx(micro / 1e6)


def test_a_cache_lifetime_is_that_of_its_own_model(read):
    used = sample(usage=USAGE | {"input_tokens_cache_write": 1000})
    spec = {"model": "other", "model_args": {"cache_ttl": "1h"}}
    assert read({"x.json": log(used, **spec)})[0].cost_usd.item() == pytest.approx(0.00275)
    spec["model_roles"] = {"grader": {"model": MODEL, "args": {"cache_ttl": "1h"}}}
    assert read({"x.json": log(used, **spec)})[0].cost_usd.item() == pytest.approx(0.0035)


def test_one_model_with_a_zero_cost_leaves_the_others_as_a_lower_bound(read):
    usage = {MODEL: USAGE | {"total_cost": 0.5}, "local": USAGE | {"total_cost": 0}}
    nothing = {"input_tokens": 0, "output_tokens": 0}
    rows, _ = read({"x.json": log(sample(model_usage=usage), sample(2, nothing))})
    assert (list(rows.cost_usd), list(rows.cost_low_usd)) == ([-1, -1], [0.5, -1])


@pytest.mark.parametrize("given", [["logs"], ["logs/a.json", "logs/b.json", "logs/c.eval"]])
def test_a_retry_replaces_the_logs_that_it_retried(read, given):
    failed = log(sample(), sample(2, scores=None, error="Boom"), task_id="x", status="error")
    files = {
        "logs/a.json": log(sample(), sample(2), task_id="x", created="2026-12-01T11:00:00Z"),
        "logs/b.json": failed,
        "logs/c.eval": {"_journal/start.json": {"version": 2, "eval": failed["eval"]}},
    }
    rows, notes = read(files, *given)
    assert list(rows.solved) == [1, 1] and "a.json replaces" in notes
    with pytest.raises(InputError, match="still running, or was killed"):
        read({}, "logs/c.eval")


def test_two_evals_of_one_task_are_no_retry(read):
    with pytest.raises(InputError, match="appears twice"):
        read({f"logs/{name}.json": log(sample(), task_id=name) for name in "xy"}, "logs")


def test_inspects_first_format_and_a_sample_that_is_listed_twice(read):
    first = log({"id": 1, "score": {"value": "C"}}) | {"version": 1}
    rows, notes = read({"x.json": first})
    assert list(rows.solved) == [1] and "records no usage" in notes
    archive = {"header.json": log(), "summaries.json": [sample(scores=None), sample(retries=1)]}
    rows, notes = read({"x.eval": archive})
    assert list(rows.solved) == [1] and "leaves out attempts" in notes


@pytest.mark.parametrize(
    ("error", "solved"),
    [
        ("RateLimitError('Slow down')", -1),
        ("RetryError(<Future at 0x7f state=finished raised APIConnectionError>)", -1),
        ("ToolError('No such file')", 0),
    ],
)
def test_an_inspect_score_after_a_providers_error_is_no_grade(read, error, solved):
    rows, _ = read({"x.json": log(sample(scores={"match": {"value": "I"}}, error={"message": error}))})
    assert rows.solved.item() == solved


@pytest.mark.parametrize(
    ("error", "message", "solved", "ending"),
    [
        ("ApiRateLimitError", "", -1, "ApiRateLimitError"),
        ("RetryError", "RetryError[<Future at 0x7f raised InternalServerError>]", -1, "provider_error"),
        ("NonZeroAgentExitCodeError", "Failed: run\nstdout: API Error: 529 Overloaded", -1, "provider_error"),
        ("NonZeroAgentExitCodeError", "Failed: run 'Fix API Error: 500'\nstdout: Killed", 0, "agent_crash"),
        ("AgentAuthenticationError", "", -1, "AgentAuthenticationError"),
        ("AgentTimeoutError", "", 0, "time_limit"),
        ("ContextWindowExceededError", "", 0, "context_limit"),
    ],
)
def test_an_older_harbors_reward_after_an_error(read, error, message, solved, ending):
    rows, _ = read(trial(error, message), "job")
    assert (rows.solved.item(), rows.ending.item()) == (solved, ending)


@pytest.mark.parametrize(
    ("more", "cost", "least"),
    [
        ({"step_results": [{"agent_result": {"cost_usd": 0.5}}, {"agent_result": TOKENS}]}, 0.5015, -1),
        ({"step_results": [{"agent_result": {"cost_usd": 0.5}}, {"agent_result": None}]}, -1, 0.5),
        ({"agent_result": TOKENS | {"n_output_tokens": 0}}, -1, 0.001),
        ({"agent_result": {"cost_usd": 0.5, "model_usage": {"x": {"cost_usd": 0.5}, "y": TOKENS}}}, -1, 0.5),
        ({"agent_result": {"cost_usd": 0.5, "model_usage": {"x": TOKENS, "y": TOKENS}}}, 0.5, -1),
        ({"agent_result": {"cost_usd": 0, "n_input_tokens": 0, "n_output_tokens": 0}}, -1, -1),
    ],
)
def test_part_of_a_harbor_trials_usage_is_only_a_lower_bound(read, more, cost, least):
    rows, _ = read(trial(**more), "job")
    assert (rows.cost_usd.item(), rows.cost_low_usd.item()) == pytest.approx((cost, least))
