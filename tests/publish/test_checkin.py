import json
from pathlib import Path

import pytest

from tarebench.core.privacy import scrub, without_secrets
from tarebench.publish.results import PublishedResult, load
from tarebench.store import Run
from tests.support.published import replace

CREDIT = ("--credit", "Its authors", "--source", "https://example.com/rows", "--licence", "MIT")


def table(task="t", extra=""):
    rows = [f"{task}{n},{arm},1,{cost + n / 99},A secret prompt" for n in range(8) for arm, cost in ARMS]
    Path("rows.csv").write_text("\n".join(["task,arm,solved,cost_usd,prompt", *rows, extra]))


ARMS = (("plain", 2), ("cut", 1))


@pytest.mark.slow
def test_nothing_private_reaches_a_published_run(cli, run, upstream):
    folder = run(*upstream.paid, "budget_usd=5", "suite.limit=1").run.path
    manifest = json.loads((folder / "manifest.json").read_text())
    tool = {"kind": "tool", "text": "SECRET words", "command": ["SECRET"], "env": {"A": "SECRET"}}
    tool |= {"api_key": "SECRET", "file": "/srv/SECRET", "url": "http://SECRET:81", "lines": 3}
    manifest["experiment"]["arms"]["aa"]["interventions"].append(tool)
    manifest["prices"]["models"]["claude-haiku-5-5"]["endpoint"] = {
        "base_url": "http://SECRET",
        "key_env": "K",
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    replace(folder / "trials.jsonl", '"detail":"', '"detail":"SECRET')
    assert cli("publish", folder).code == 0
    (result,) = load(Path("results"))
    assert set(result.publication.files) == {"manifest.json", "calls.jsonl", "trials.jsonl", "summary.json"}
    text = "".join(path.read_text() for path in result.path.iterdir())
    for private in ("SECRET", "127.0.0.1", "sk-dummy", str(folder)):
        assert private not in text
    assert result.summary == json.loads(cli("report", folder, "--json").out)
    assert (
        "provider.base_url=... " in result.publication.rerun and "suite.limit=1" in result.publication.rerun
    )
    assert len(result.trials()) == 3 and cli("verify").code == 0


def test_scrubbing_keeps_names_and_what_sets_two_settings_apart():
    named = {
        "model": "second/m-1.5",
        "image": "debian:bookworm-slim",
        "base_url": "https://api.anthropic.com",
    }
    assert scrub(named) == named
    one, other = scrub({"note": "Be brief."}), scrub({"note": "Be long."})
    assert one != other and scrub(one) == one
    assert scrub({"label": "No effect"}, keep_text=True) == {"label": "No effect"}
    for place in ("10.0.0.7", "proxy:8080", "registry.example.com/image", "~/tasks"):
        assert scrub(place).startswith("withheld:")
    secrets = {"env": {"API_TOKEN": "x"}, "command": "run sk-" + "a" * 30, "key_env": "MY_KEY"}
    assert without_secrets(secrets) == {
        "env": {"API_TOKEN": "withheld"},
        "command": "run withheld",
        "key_env": "MY_KEY",
    }


@pytest.mark.slow
def test_a_stopped_simulated_run_is_marked_and_can_be_superseded_but_not_overwritten(cli, run):
    folder = run("suite.limit=1").run.path
    assert cli("publish", folder, "--name", "whole").code == 0
    assert "never overwritten" in cli("publish", folder, "--name", "whole").err
    Run(folder).outcomes.path.write_text("")
    assert "no publication.json" in cli("publish", folder, "--name", "cut", "--supersedes", "lost").err
    assert cli("publish", folder, "--name", "cut", "--supersedes", "whole").code == 0
    cut, whole = (result.publication for result in load(Path("results")))
    assert (cut.status, cut.harness_check) == ("stopped", True)
    assert (whole.status, whole.superseded_by) == ("superseded", "cut") and cli("verify").code == 0


@pytest.mark.parametrize(
    ("facts", "rung"),
    [
        ("--real-tasks --concurrent-control", "unverified"),
        ("--real-model --real-tasks", "C"),
        ("--real-model --concurrent-control", "C"),
        ("--real-model --real-tasks --concurrent-control --margin 0.9", "D"),
    ],
)
def test_imported_rows_get_the_rung_of_their_facts_and_are_never_registered(cli, facts, rung):
    table()
    assert cli("publish", "rows.csv", "--control", "PLAIN", *CREDIT, *facts.split()).code == 0
    (result,) = load(Path("results"))
    assert (result.evidence, result.registered, result.publication.imported.licence) == (rung, False, "MIT")
    assert "secret" not in result.rows[0].read_text() and cli("verify").code == 0


def test_rows_without_credit_or_with_a_personal_path_leave_nothing_behind(cli):
    table(task="/home/someone/t")
    assert "--credit, --source and --licence" in cli("publish", "rows.csv", "--control", "plain").err
    assert "--licence too" in cli("publish", "rows.csv", "--control", "plain", *CREDIT[:4]).err
    result = cli("publish", "rows.csv", "--control", "plain", *CREDIT)
    assert result.code == 2 and "a personal path" in result.err and not Path("results").exists()


def test_bringing_a_result_up_to_date_cannot_bless_changed_rows(cli):
    table()
    cli("publish", "rows.csv", "--control", "plain", "--name", "one", *CREDIT)
    folder = Path("results/rows/one")
    replace(folder / "summary.json", "Cost per", "Price per")
    assert cli("publish", folder, "--title", "New").code == 0 == cli("verify").code
    assert PublishedResult.at(folder).publication.title == "New"
    replace(folder / "rows.jsonl", '"solved": 1.0', '"solved": 0.0')
    assert "rows.jsonl: it has changed" in cli("publish", folder).err


@pytest.mark.slow
def test_a_later_note_cannot_publish_a_key_nor_another_experiment_supersede_a_result(cli):
    table()
    Path("rows.csv").rename("my rows (1).csv")
    given = ("publish", "my rows (1).csv", "--control", "plain", *CREDIT)
    assert cli(*given, "--name", "one").code == 0
    assert "a key" in cli("publish", "results/my_rows_1/one", "--note", "sk-" + "a" * 30).err
    assert cli(*given, "--experiment", "other").code == 0
    assert (
        "not a run of other"
        in cli(*given, "--experiment", "other", "--name", "b", "--supersedes", "../my_rows_1/one").err
    )
    assert cli("verify").code == 0
