"""`reuse=RUN`, against a server with a ledger of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import pytest
import yaml

from tarebench.analysis import summarize
from tarebench.core.installed import shipped
from tarebench.core.models import read_yaml
from tarebench.core.task import Task
from tarebench.core.text import dollars
from tarebench.sandbox import Sandboxes
from tarebench.store import Run
from tests.support.programs import TASK
from tests.support.upstream import call, error, message

pytestmark = pytest.mark.slow

FIX = "seq 3000; sed -i s/LIMT/LIMIT/ limits.py"
read_once = cache(read_yaml)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def solving(request):
    return message() if len(request["messages"]) > 1 else message(call("bash", command=FIX))


def edit_rows(path, change):
    rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    write(path, "".join(json.dumps(row | change(row)) + "\n" for row in rows))


def age(folder, days):
    then = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    for name in ("calls.jsonl", "trials.jsonl"):
        edit_rows(Path(folder, name), lambda row: {"started_at": then} if not row["reused"] else {})


@pytest.fixture
def pay(cli, upstream, monkeypatch):
    """Runs the control and `arms` in the folder `out`. `billed` is what the server charged for that."""
    # The page and the price files take longer than the trials.
    monkeypatch.setattr("tarebench.cli.report.save_page", lambda *_: "")
    monkeypatch.setattr("tarebench.core.prices.read_yaml", read_once)
    for task in ("one", "two", "three", "four"):
        for name, text in TASK.items():
            write(name.replace("rename", task), text)

    def command(out, arms, *overrides, name="run"):
        # In a file, since Hydra takes longer over these as overrides than the trials take.
        experiment = {
            "arms": {"control": {}} | {arm: {"interventions": [{"kind": arm}]} for arm in arms.split()},
            "provider": {"base_url": upstream.url, "serves": "sonnet", "retries": 0},
            "suite": {"path": "suite", "real": True, "limit": 2},
            "sandbox": {"kind": "local"},
        } | {"retries": 0, "budget_usd": 20, "workers": 1, "out": out}
        write(
            "conf/experiment/mine.yaml", "# @package _global_\n" + yaml.safe_dump(experiment, sort_keys=False)
        )
        before = upstream.dollars
        result = cli(name, "+experiment=mine", *overrides)
        result.billed, result.said = float(upstream.dollars - before), " ".join(result.out.split())
        if Path(out, "summary.json").exists():
            result.summary = json.loads(Path(out, "summary.json").read_text())
        return result

    return command


def test_a_second_tool_costs_half_of_the_first_run_and_its_run_stands_alone(pay, upstream, cli):
    upstream.answer = solving
    first = pay("a", "truncate")
    refused = pay("a", "truncate mask")
    assert (refused.code, refused.billed) == (2, 0) and "add reuse=a out=DIR" in refused.err
    age("a", 12)

    # It stops before its first trial, and resumes without the earlier folder.
    settings = "b", "digest", "reuse=a"
    assert pay(*settings, "budget_usd=0.01").billed == 0
    Path("a").rename("gone")
    second = pay(*settings)
    assert second.code == 0, second.err
    assert second.billed == pytest.approx(first.billed / 2, abs=1e-12) and second.billed > 0
    assert second.summary["spend_usd"] == pytest.approx(second.billed, abs=1e-12)
    assert f"trials, {dollars(second.billed)} of $20" in second.err
    assert second.summary["arms"]["control"] == first.summary["arms"]["control"]
    assert (first.summary["evidence"], second.summary["evidence"]) == ("D", "C")
    for text in ("did not run at the same time", "12 days old", "This is use 2,", "Exploratory"):
        assert text in second.said and text in second.summary["verdict"]

    assert pay(*settings).billed == 0
    for folder in ("traces", "patches", "grades", "transcripts"):
        ours, theirs = (
            {path.name: path.read_bytes() for path in Path(run, folder, "control").iterdir()}
            for run in ("b", "gone")
        )
        assert ours and ours == theirs
        assert not Path("b", folder, "truncate").exists()
    assert all(path.stat().st_mode & 0o077 == 0 for path in Path("b/traces/control").iterdir())
    shown = cli("show", "b", next(iter(Run(Path("b")).outcomes)).trial.task)
    assert "control" in shown.out and "seq 3000" in shown.out
    assert cli("publish", "b").code == 0
    assert (verified := cli("verify")).code == 0, verified.out + verified.err
    [published] = Path("results").glob("*/*/manifest.json")
    assert not published.with_name("uses.jsonl").exists()
    assert "published result" in pay("c", "mask", f"reuse={published.parent}").err


def test_added_tasks_repeats_and_arms_are_planned_and_paid_for_alone(pay):
    trial = pay("a", "truncate").billed / 4
    more = "reuse=a", "suite.limit=3", "repeats=2"
    plan = json.loads(pay("b", "truncate mask", *more, "--json", "--saving=0", name="plan").out)
    arms = plan["by_arm"]
    assert {name: arm["reused"] for name, arm in arms.items()} == {"control": 2, "truncate": 2, "mask": 0}
    assert plan["likely_usd"] == pytest.approx(14 * arms["mask"]["trial_usd"])
    assert plan["worst_usd"] == 14 * plan["trial_limit_usd"]
    assert not Path("a/uses.jsonl").exists()

    grown = pay("b", "truncate", *more)
    assert grown.billed == pytest.approx(8 * trial) and grown.summary["blocks"] == 6
    # Each pair still ran together.
    assert (grown.summary["evidence"], grown.summary["registered"]) == ("D", False)
    assert "The result of truncate was seen before" in grown.said and "same time" not in grown.said

    fewer = pay("c", "mask", "reuse=b", "suite.limit=1")
    assert "leaves out 5 trials" in fewer.said


def test_a_mismatch_is_refused_before_any_spend(pay):
    pay("a", "truncate")
    task = Run(Path("a")).manifest.suite.tasks[0].id
    cases = {
        "limits.steps=7": "limits.steps: was",
        "provider.serves=other": "provider.serves: was 'sonnet', now 'other'",
        "arms.truncate.effort=low": "'reuse_arms=[control]'",
        "coupled=true": "reuse cannot go with coupled=true",
        "reuse=suite": "reuse must name the folder of a benchmark's run",
        "reuse_arms=[contrl]": "Did you mean",
        "out=a": "own folder",
    }
    for override, said in cases.items():
        result = pay("b", "truncate", "reuse=a", override)
        assert (result.code, result.billed) == (2, 0) and said in result.err, override
    assert "cannot be registered" in pay("b", "truncate", "reuse=a", name="register").err

    write(f"suite/{task}/repo/limits.py", "LIMT = 4\n")
    manifest = json.loads(Path("a/manifest.json").read_text())
    manifest["versions"]["builtin_prompts"] = "older"
    write("a/manifest.json", json.dumps(manifest))
    for name in ("run", "plan"):
        said = pay("b", "mask", "reuse=a", name=name).err
        assert f"suite.tasks.{task}: was" in said and "versions.builtin_prompts: was 'older'" in said

    edit_rows("a/calls.jsonl", lambda row: {"simulated": True})
    assert "simulated trials, which a paid run cannot take" in pay("b", "mask", "reuse=a").err
    assert not Path("a/uses.jsonl").exists() and not Run(Path("b")).exists


def test_age_and_uses_carry_through_a_chain(pay):
    def uses(out, source, *overrides):
        return pay(out, "mask", f"reuse={source}", "reuse_arms=[control]", *overrides).summary["reused"]

    for task in ("two", "three", "four"):
        shutil.rmtree(f"suite/{task}")
    pay("a", "truncate")
    age("a", 20)
    counts = [uses(*pair)["arms"]["control"]["uses"] for pair in ("ba", "cb", "da")]
    shutil.rmtree("a")
    too_old = pay("e", "digest", "reuse=c", "reuse_days=19")
    assert (too_old.code, too_old.billed) == (2, 0) and "over the limit of 19 days" in too_old.err
    last = uses("e", "c", "reuse_days=21")
    assert [*counts, last["arms"]["control"]["uses"]] == [2, 3, 4, 5]
    assert (round(last["arms"]["control"]["age_days"]), last["max_age_days"]) == (20, 21)


def test_a_run_may_change_until_it_spends_and_may_not_outgrow_the_age_on_a_resume(pay):
    pay("a", "truncate")
    age("a", 20)
    pay("b", "truncate mask", "reuse=a", "budget_usd=0.01")
    Path("b/trials.jsonl").unlink()  # As a kill in the middle of the copy leaves it.
    assert pay("b", "digest", "reuse=a", "budget_usd=0.01").code == 1
    assert {each.trial.arm for each in Run(Path("b")).outcomes} == {"control"}
    assert pay("b", "mask", "reuse=a", "budget_usd=0.01").summary["reused"]["arms"]["control"]["uses"] == 2
    shutil.rmtree("a")
    # These are now the only copies of what was paid for.
    assert "other settings" in pay("b", "digest").err
    assert "over the limit of 10 days" in pay("b", "mask", "reuse_days=10").err


def test_faults_are_taken_too_and_an_outage_is_not_blamed_on_the_new_arm(pay, upstream):
    pay("a", "truncate", "suite.limit=4", "budget_usd=0.01")
    first = Run(Path("a")).manifest.experiment.blocks(["one", "two", "three", "four"])[0]
    upstream.script = [error(500) if trial.arm == "control" else message() for trial in first]
    was = pay("a", "truncate", "suite.limit=4")
    assert len(was.summary["dropped"]) == 1

    upstream.answer = lambda request: error(500)
    settings = "b", "mask", "reuse=a", "suite.limit=4"
    down = pay(*settings)
    assert down.code == 1 and down.summary["dropped"] == was.summary["dropped"]
    upstream.answer = lambda request: message()
    now = pay(*settings).summary
    assert now["complete"] and now["dropped"] == was.summary["dropped"]
    assert now["arms"]["control"]["faults"] == {"provider_outage": 1}
    assert now["arms"]["control"]["as_billed"] == was.summary["arms"]["control"]["as_billed"]


def test_reused_trials_have_the_prices_of_the_new_ones(pay, cli):
    first = pay("a", "truncate")
    age("a", 10)
    old = Run(Path("a")).manifest.prices.models["claude-sonnet-5-5"].price(datetime.now(UTC).date())
    rates = old.model_dump(exclude={"since", "long_prompt"})
    since = datetime.now(UTC).date() - timedelta(days=5)
    prices = [rates, {name: rate / 2 for name, rate in rates.items()} | {"since": since}]
    listed = {"schema": 1, "provider": "mine", "source": "Made up.", "checked": since}
    write(
        "conf/prices/mine.yaml",
        yaml.safe_dump(listed | {"models": {"claude-sonnet-5-5": {"prices": prices}}}),
    )
    # One trial was paid for, and killed before its grade.
    source = Run(Path("a"))
    unfinished = next(each for each in source.outcomes if each.trial.arm == "control")
    write(
        source.outcomes.path, "".join(f"{o.model_dump_json()}\n" for o in source.outcomes if o != unfinished)
    )
    source.keep_ungraded(unfinished, b"")
    second = pay("b", "noop", "reuse=a")
    arms = second.summary["arms"]
    assert second.billed == pytest.approx(first.billed / 2)
    assert second.summary["reused"]["arms"]["control"]["trials"] == 2
    half = first.summary["arms"]["control"]["cost_usd"] / 2
    assert arms["control"]["cost_usd"] == pytest.approx(half) == arms["noop"]["cost_usd"]
    [contrast] = summarize(Run(Path("b"))).contrasts
    assert not any(contrast.gap.by_token_class.values())
    assert cli("publish", "b").code == cli("verify").code == 0


def test_the_documented_workflow_gates_pull_requests(pay, cli, upstream, tmp_path, monkeypatch):
    job = yaml.safe_load(shipped("docs/guides/cost-gate.yml").read_text())["jobs"]["gate"]
    store, gate, count = (step["run"] for step in job["steps"][-3:])
    [text] = re.findall(r"(?s)```yaml\n(.*?)```", shipped("docs/guides/ci.md").read_text())
    experiment = yaml.safe_load(text)
    # No image is built here: a shipped cutter stands in for the author's proxy.
    experiment["arms"]["candidate"] = {"interventions": [{"kind": "truncate"}]}
    experiment["suite"] |= {"path": str(tmp_path / "suite"), "limit": 1}
    experiment |= {"provider": {"base_url": upstream.url}, "sandbox": {"kind": "local"}, "repeats": 1}
    write("work/conf/experiment/gate.yaml", "# @package _global_\n" + yaml.safe_dump(experiment))
    for name, value in (job["env"] | {"GIT_CONFIG_GLOBAL": os.devnull}).items():
        monkeypatch.setenv(name, value)

    def shell(line):
        subprocess.run(["bash", "-ec", line], check=True, capture_output=True)

    def step(script, runner):
        """In a fresh clone, with tarebench in this process."""
        if not (tmp_path / runner).exists():
            shell(f"git clone --depth 1 -b main file://{tmp_path}/origin {tmp_path}/{runner}/repo")
        monkeypatch.chdir(tmp_path / runner / "repo")
        monkeypatch.setenv("RUNNER_TEMP", str(tmp_path / runner))
        result = None
        for line in script.replace("\\\n", "").splitlines():
            if line.startswith("tarebench "):
                result = cli(*shlex.split(os.path.expandvars(line.partition(" >> ")[0]))[1:])
            else:
                shell(line)
        return result

    shell("cd work; git init -b main; git add .; git commit -m Start; git clone --bare . ../origin")
    upstream.answer = solving
    assert step(store, "nightly").code == 0
    stored = upstream.dollars
    good = step(gate, "good")
    assert good.code == 0 and "This is use 2," in good.out, good.err
    assert upstream.dollars - stored == stored / 2
    upstream.answer = lambda request: message()
    assert step(gate, "bad").code == 3
    # Both began before either was counted.
    step(count, "good")
    step(count, "bad")
    assert "This is use 4," in step(gate, "next").out


def test_a_changed_image_of_any_task_stops_the_run_before_any_spend(pay, monkeypatch):
    pay("a", "truncate")
    last = list(Run(Path("a")).outcomes)[-1].trial.task
    edit_rows("a/trials.jsonl", lambda row: {"image": "sha256:old"} if row["trial"]["task"] == last else {})
    monkeypatch.setattr(Sandboxes, "present_image", lambda self, task: "sha256:new")
    refused = pay("b", "mask", "reuse=a")
    assert (refused.code, refused.billed) == (2, 0)
    assert f"the image of {last} has changed" in refused.err


def test_only_an_image_that_the_engine_has_is_compared(docker):
    here, absent = (
        Task(id="t", prompt="", digest="", image=name) for name in (docker.base_image, "absent:0")
    )
    assert docker.present_image(here) == docker.client.images.get(docker.base_image).id
    assert docker.present_image(absent) is None
