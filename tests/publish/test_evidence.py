"""Adding a study to evidence/, and checking it."""

import hashlib
import json
import sqlite3
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tarebench.publish.evidence import sentences
from tarebench.publish.evidence.readme import END, START
from tarebench.publish.evidence.tools import load_tools
from tarebench.publish.site import build
from tests.support.published import replace

COMMIT = "c" * 40
STUDY, SUMMARY = Path("evidence/theirs/study.yaml"), Path("evidence/theirs/summary.json")
RUN = {"agent": "An agent", "model": "A model", "tasks": "a suite"}
ROWS = pd.DataFrame(
    {"id": f"secret-{task}", "arm": arm, "ok": task % 4 > 0, "a": (task + 1) * cost, "b": cost, "wave": 2}
    for task in range(8)
    for arm, cost in (("plain", 1.0), ("terse", 0.5))
)


def write_table(name, rows):
    path = Path(name)
    if path.suffix == ".sqlite":
        with closing(sqlite3.connect(path)) as database:
            rows.to_sql("runs", database)
    elif path.suffix == ".json":
        path.write_text(json.dumps([{**row, "usd": {"b": row.pop("b")}} for row in rows.to_dict("records")]))
    else:
        rows.to_csv(path, index=False)
    return hashlib.sha256(path.read_bytes()).hexdigest()


def describe(name="rows.csv", rows=ROWS, file=None, **keys):
    costs = ["a", "usd.b" if name.endswith(".json") else "b"]
    pin = {"commit": COMMIT, "path": name, "sha256": write_table(name, rows)}
    pin |= {"columns": {"task": "id", "solved": "ok", "cost_usd": costs}} | (file or {})
    runs = {"one": RUN | {"control": "plain", "arms": {"terse": None}}}
    write_study(**{"file": pin, "runs": runs} | keys)


def write_study(**keys):
    STUDY.parent.mkdir(parents=True, exist_ok=True)
    Path("results").mkdir(exist_ok=True)
    Path("README.md").write_text(f"Before.\n{START}\n{END}\nAfter.\n")
    study = {"title": "Theirs", "by": "They", "source": "http://127.0.0.1:9/them"} | keys
    STUDY.write_text(yaml.safe_dump(study, sort_keys=False))


def reported(version="", superseded="", date="2026-01", **figures):
    arms = {"terse": {"version": version, "reported": figures}}
    control = {"solved": 10, "cost_usd": 10}
    return RUN | {"reported": control, "superseded": superseded, "date": date, "arms": arms}


def the_tool():
    (tool,) = load_tools(Path("evidence"), Path("results"))
    return tool


@pytest.fixture
def published(cli):
    describe()
    assert cli("publish", STUDY.parent, "--copy", "rows.csv").code == 0


@pytest.mark.parametrize("name", ["rows.csv", "rows.json", "rows.sqlite"])
def test_each_kind_of_table_gives_a_summary_that_names_no_task(cli, name):
    other_wave = ROWS.assign(wave=1, a=99.0)
    table = {"table": "runs"} if name.endswith("sqlite") else {}
    describe(name, pd.concat([other_wave, ROWS]), {"where": {"wave": 2}} | table)
    assert cli("publish", "evidence", "--copy", ".").code == 0
    found = json.loads(SUMMARY.read_text())["runs"]["one"]["terse"]
    assert (found["arm"], found["control"]) == ({"solved": 6, "cost_usd": 22}, {"solved": 6, "cost_usd": 44})
    assert found["cost_per_solved_ratio"]["value"] == pytest.approx(0.5)
    assert "secret" not in SUMMARY.read_text()
    assert (
        "**terse** | **Cheaper in its one recomputed run.**<br>Recomputed: −50.0%"
        in Path("README.md").read_text()
    )


def test_a_task_that_was_solved_for_nothing_is_no_saving(cli):
    rows = ROWS.assign(a=ROWS.a.where(ROWS.arm == "plain", 0), b=ROWS.b.where(ROWS.arm == "plain", 0))
    describe(rows=rows)
    assert cli("publish", "evidence", "--copy", "rows.csv").code == 0
    ours = the_tool().measurements[0].ours
    assert (ours.cost, ours.arm.cost_usd) == ("inconclusive", None)


def test_without_the_file_verify_says_what_it_did_not_check(cli, published):
    result = cli("verify")
    assert result.code == 0 and "NOT CHECKED against their rows" in result.out and "theirs" in result.out
    assert "Everything matches" not in result.out
    whole = cli("verify", "evidence", "--copy", "rows.csv").out
    assert whole == "Checked 1 pinned file.\nEverything matches.\n"


def test_a_download_is_made_only_on_request_and_held_to_its_hash(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        describe(source=f"http://127.0.0.1:{server.server_port}/them")
        assert cli("publish", "evidence", "--copy", "rows.csv").code == 0
        assert "GET" not in cli("verify").err
        assert "could not be downloaded" in cli("verify", "--download").out
        (served := Path("them/raw", COMMIT, "rows.csv")).parent.mkdir(parents=True)
        served.write_text("other rows")
        refused = cli("verify", "--download")
        assert refused.code == 1 and "not the pinned" in refused.out
        Path("rows.csv").replace(served)
        with monkeypatch.context() as unwritable:
            unwritable.setenv("XDG_CACHE_HOME", str(served))
            assert "Set XDG_CACHE_HOME" in cli("verify", "--download").out
        result = cli("verify", "--download")
        server.shutdown()
    assert result.code == 0 and "1 pinned file" in result.out and "NOT CHECKED" not in result.out


@pytest.mark.parametrize(
    ("file", "old", "new", "options", "message"),
    [
        (SUMMARY, '"solved": 6', '"solved": 7', ["--copy", "."], "arm.solved is 7, but the file gives 6"),
        ("rows.csv", "True", "False", ["--copy", "."], "not the pinned"),
        (STUDY, "- b\n", "- a\n", [], "was made from another file, other columns or other arms"),
        (STUDY, "by: They", "by: Others", [], "README.md: line 6 should be"),
        ("README.md", "−50.0%", "−60.0%", [], "README.md: line 6 should be"),
        ("README.md", END, "", [], "has no line"),
    ],
)
def test_verify_fails_on_a_change(cli, published, file, old, new, options, message):
    replace(file, old, new)
    result = cli("verify", *options)
    assert result.code == 1 and message in result.out, result.out


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"file": {"columns": {"task": "ids"}}}, "has no column 'ids'"),
        ({"file": {"where": {"wave": 3}}}, "no row has 3 as its wave"),
        ({"file": {"table": "runs"}}, "cannot be read as an SQLite database"),
        ({"runs": {"one": RUN | {"control": "plan", "arms": {"terse": {}}}}}, "no arm 'plan'"),
        ({"runs": {"one": RUN | {"arms": {"terse": {}}}}}, "give one of control"),
        ({"runs": {"one": RUN | {"control": "plain", "arms": {"../up": {}}}}}, "cannot name a page"),
        ({"runs": {"one": reported(ratio=0.9, interval=[-20, 5])}}, "around a ratio"),
        ({"makes": "ters"}, "no arm has that tool"),
        ({"source": "javascript:alert(1)"}, "source"),
    ],
)
def test_a_bad_description_is_refused_and_nothing_is_written(cli, keys, message):
    describe(**keys)
    result = cli("publish", "evidence", "--copy", "rows.csv")
    assert result.code == 2 and message in " ".join(result.err.split()), result.err
    assert not SUMMARY.exists()


def test_reported_figures_stay_the_authors_and_the_pinned_version_comes_first(cli):
    runs = {
        "old": reported("0.9", "A fix followed.", "2026-09", ratio=3, interval=[2, 4]),
        "new": reported("2.0", date="2026-08", solved=8, cost_usd=4),
        "pinned": reported("1.0", ratio=0.8, interval=[0.7, 0.9]),
    }
    write_study(runs=runs, makes="terse")
    Path("evidence/tools.yaml").write_text("tools: {terse: {pinned: '1.0'}}")
    tool = the_tool()
    assert [each.arm.version for each in tool.measurements] == ["1.0", "2.0", "0.9"]
    assert (sentences.headline(tool), tool.saves) == ("We have recomputed no run.", False)
    assert sentences.details(tool) == (
        "For version 1.0, which tarebench pins, its maker reports −20% (−30% to −10%). "
        "Reported only, on other versions: −50% (no interval)."
    )
    divided = sentences.our_reading(tool.measurements[1])
    assert divided.startswith("Not recomputed") and "our division" in divided
    assert cli("publish", "evidence").code == 0 and "NOT CHECKED: 3 figures" in cli("verify").out


def test_a_studys_words_stay_text_on_its_page_and_in_the_readme(cli):
    write_study(by="<script>|[a](b)", runs={"one": reported(superseded="<img>", ratio=0.8)})
    assert cli("publish", "evidence").code == 0
    assert r"\<script\>\|\[a\](b)" in Path("README.md").read_text()
    build(Path("results"), Path("site"))
    page = Path("site/tools/terse.html").read_text()
    assert "<script>" not in page and "<img>" not in page
    assert "Superseded" in page and "Every run is superseded." in page
