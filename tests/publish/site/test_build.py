import csv
import hashlib
import html
import json
import re

import pandas as pd
import pytest

from tarebench.analysis.table import tidy
from tarebench.publish.site import trials


def text(path):
    body = path.read_text().partition("<main>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


def test_the_decision_comes_first_and_the_verdict_is_the_summarys_own(own):
    verdict = json.loads((own.results / "hostile/one/summary.json").read_text())["verdict"]
    page = text(own.site / "results/hostile/one/index.html")
    assert page.startswith(f"{own.arm} Rung C Imported Not registered What to do Adopt {own.arm}.")
    assert " ".join(verdict.split()) in page


def test_the_front_page_names_a_saving_with_its_rung_and_credit(own):
    front = text(own.site / "index.html")
    assert f"{own.arm} saves against plain in {own.arm}, on rung C, not registered." in front
    assert "Rows by <b>Some authors</b>, javascript:alert(1) (MIT)" in front
    assert "No result here shows a saving" not in front
    assert "registered and not yet run: waiting." in front


def test_dollars_by_class_add_up_to_the_cost(own):
    page = (own.site / "results/hostile/one/index.html").read_text()
    assert "per trial, plain: Input $0.7500, Output $1.50, Other $0.7500" in page


def test_a_simulated_agent_stays_among_the_checks_even_if_unflagged(cli, results, edit, tmp_path):
    edit(results / "quickstart/one/publication.json", harness_check=False)
    assert cli("site", "--out", "site").code == 0
    listing = [page.name for page in (tmp_path / "site").glob("*.html") if "A simulated agent" in text(page)]
    assert listing == ["checks.html"]


def test_no_registered_experiment_goes_missing(own):
    listed = text(own.site / "experiments.html")
    for entry in ("waiting Not yet run", "replaced Superseded", "halted Stopped", "done Run"):
        assert entry in listed
    assert re.search(r"Amendment 1, 2026-01-01.*<script>.*=CMD", text(own.site / "registered/waiting.html"))
    assert "Made under done.yaml, committed beforehand" in text(own.site / "results/done/one/index.html")
    assert (own.site / "results/done/one/done.yaml.txt").is_file()


def test_a_rung_raised_by_hand_fails_and_writes_nothing(cli, results, edit, tmp_path):
    edit(results / "quickstart/one/summary.json", evidence="E")
    done = cli("site", "--out", "site")
    assert done.code == 2
    assert "quickstart/one/summary.json asks for rung E, but its rows reach only simulated" in done.err
    assert not (tmp_path / "site").exists()


def test_a_run_cannot_be_called_registered_by_hand(cli, results, edit):
    edit(results / "quickstart/one/summary.json", registered=True)
    assert "its records do not" in cli("site", "--out", "site").err


def test_a_damaged_summary_is_named_without_a_traceback(cli, results, edit):
    edit(results / "quickstart/one/summary.json", arms=3)
    done = cli("site", "--out", "site")
    assert done.code == 2
    assert "quickstart/one/summary.json" in done.err


def test_downloads_keep_their_hashes_and_run_no_formula(own):
    folder = own.site / "results/hostile/one"
    for name, digest in json.loads((folder / "publication.json").read_text())["files"].items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
    rows = list(csv.DictReader((folder / "tasks.csv").read_text().splitlines()))
    assert len(rows) == 400
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    assert [row["cost_usd"] for row in rows if row["task"] == row["arm"] == "'=CMD()"] == ["30.0"]


def test_a_result_cannot_put_a_page_or_an_outside_file_on_the_site(cli, results, edit, tmp_path):
    folder = results / "quickstart/one"
    (folder / "index.html").write_text("<script>")
    edit(folder / "publication.json", files={"index.html": ""})
    assert cli("site", "--out", "site").code == 0
    assert (tmp_path / "site/results/quickstart/one/index.html.txt").read_text() == "<script>"
    (tmp_path / "private.txt").write_text("private")
    edit(folder / "publication.json", files={"../../../private.txt": ""})
    assert "has no file '../../../private.txt' of its own" in cli("site", "--out", "site").err


def test_a_rebuild_removes_its_own_stale_files_and_no_others(cli, results, tmp_path):
    cli("site", "--out", "site")
    folder = tmp_path / "site/results/quickstart/one"
    (folder / "notes.txt").write_text("mine")
    (folder / "tasks.csv").write_text("edited")
    (tmp_path / "empty").mkdir()
    assert cli("site", "--out", "site", "--results", "empty").code == 0
    assert sorted(path.name for path in folder.iterdir()) == ["notes.txt", "tasks.csv"]
    assert "No result is published yet" in text(tmp_path / "site/index.html")


def test_a_users_own_page_is_never_replaced(cli, results, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    done = cli("site", "--out", ".")
    assert (done.code, (tmp_path / "index.html").read_text()) == (2, "mine")
    assert not (tmp_path / "methods.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "site", "--results", "nowhere"], "There is no folder nowhere"),
        (["--out", "results/site"], "inside the results"),
        (["--out", "site", "--source", "javascript:alert(1)"], "starts with https://"),
    ],
)
def test_a_wrong_folder_is_refused(cli, results, arguments, message):
    done = cli("site", *arguments)
    assert done.code == 2
    assert message in done.err


def test_the_front_page_says_what_is_tested_then_the_tools_then_its_words_and_how_to_get_it(published):
    front = text(published / "index.html")
    parts = ["compress", "What is known about each tool", "Arm One set-up", "“plain”", "With a margin of 5"]
    places = [front.index(part) for part in [*parts, "Rung How strong", "make demo", "Rung C"]]
    assert places == sorted(places)


def test_the_front_page_gives_the_address_to_clone(cli, tmp_path):
    (tmp_path / "results").mkdir()
    assert cli("site", "--out", "site", "--source", "https://example.org/a;b").code == 0
    assert "git clone 'https://example.org/a;b' tarebench && cd" in text(tmp_path / "site/index.html")


def test_tasks_that_the_arms_disagree_on_are_listed_however_many_come_before_them(monkeypatch):
    monkeypatch.setattr(trials, "LISTED", 2)
    rows = [
        {"task": task, "arm": arm, "solved": (task, arm) != ("z", "tool"), "cost_usd": 1.0}
        for task in "abz"
        for arm in ("plain", "tool")
    ]
    found = trials.tally(tidy(pd.DataFrame(rows)), {"stopped_at_look": None, "arms": ["plain", "tool"]}, {})
    assert (found["disagree"], found["listed"]) == (["z"], ["z", "a"])


@pytest.mark.parametrize(
    ("page", "sentence"),
    [
        ("registered/swebench_served", "Every arm attempts 300 tasks of the suite swebench_lite once"),
        ("registered/swebench_served", "Every other arm is compared with the control, “plain”."),
        ("registered/swebench_served", "a loss of more than 5 solved tasks in 100 (the margin)"),
        ("registered/routing_four_arm", "Every arm attempts 24 tasks of the suite agentic 6 times"),
        ("registered/routing_four_arm", "compares “B” with “A”, “C” with “B” and “D” with “C”."),
        ("registered/output_cutting_full", "per solved task must be -10% or lower, and the whole interval"),
        ("registered/output_cutting_full", "after 50% of its trials, and stops if that settles “routing"),
        ("registered/output_cutting_full", "with the tool “router” and the proxy “headroom”."),
        ("registered/model_migration", "the change in cost must be -15% or lower."),
        ("results/holdout_montecarlo/2026-12-25/index", "Effect \N{MINUS SIGN}20%, 5% held out, log-sd"),
        ("results/holdout_montecarlo/2026-12-25/index", "No effect, 50% held out, log-sd 0.6"),
        ("results/replay/2026-12-25/index", "an estimated 8,610,342 prompt tokens"),
    ],
)
def test_a_page_says_what_its_settings_and_figures_are(published, page, sentence):
    found = text(published / f"{page}.html").partition("Every setting, as the lock")[0]
    assert sentence in found
    assert "Observed" not in found


def test_every_shipped_lock_is_put_into_words_whole(published):
    for page in (published / "registered").glob("*.html"):
        headings = re.findall("<dt>(.*?)</dt>", page.read_text().partition('id="settings"')[0])
        assert {"Arms", "Tasks", "What counts", "Limits", "Budget"} <= set(headings), page
