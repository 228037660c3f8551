import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.tasks import SUITES

ROW = {
    "instance_id": "acme__anvil-1",
    "repo": "acme/anvil",
    "version": "1.0",
    "problem_statement": "The anvil {floats}.\u2028It should fall.",
    "hints_text": "Look at gravity.",
    "patch": "--- a/anvil.py\n+++ b/anvil.py\n@@ -1,3 +1,3 @@\n # it's $HOME\n-g = 0\n+g = 9.8\n done\n",
    "test_patch": "--- a/test_anvil.py\n+++ b/test_anvil.py\n",
    "FAIL_TO_PASS": '["test_falls"]',
    "PASS_TO_PASS": "[]",
    "image": "anvil:latest",
    "eval_script": ": '>>>>> Start Test Output'\npytest -rA\n: '>>>>> End Test Output'\n",
    "log_parser": "parse_log_pytest",
    "eval_type": "pass_and_fail",
}
COMMIT = "ab" * 20
LOAD = """
import json, sys
from tarebench.core.errors import InputError
from tarebench.tasks import SUITES
for spec in json.loads(sys.argv[1]):
    try:
        suite = SUITES.build(spec)
        print(suite.info(suite.load()).model_dump_json())
    except InputError as error:
        print(json.dumps(str(error)))
"""


def spec(name="lite", **settings):
    return yaml.safe_load(shipped("conf", "suite", f"swebench_{name}.yaml").read_text()) | settings


def load(folder, content, name="rows.jsonl"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return SUITES.build(spec(path=folder / name)).load()


def parquet(rows):
    arrow = pytest.importorskip("pyarrow", reason="needs the swebench extra")
    import pyarrow.parquet

    sink = arrow.BufferOutputStream()
    pyarrow.parquet.write_table(arrow.Table.from_pylist(rows), sink)
    return sink.getvalue().to_pybytes()


def test_all_of_lite_loads_and_no_prompt_holds_an_answer(data):
    file = data / "swebench" / "lite_test.jsonl"
    suite = SUITES.build(spec(path=file))
    tasks = suite.load()
    assert len(tasks) == suite.size == 300
    assert len({task.category for task in tasks}) == 12
    assert suite.source() == {"sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    ours = {
        task.prompt.replace(task.answers["problem_statement"].strip(), "").replace(task.category, "")
        for task in tasks
    }
    assert len(ours) == 1
    assert all(task.solution.files and task.solution.test_command and not task.test_command for task in tasks)


def test_the_way_a_file_was_saved_does_not_change_its_tasks(tmp_path):
    (clean,) = load(tmp_path, json.dumps(ROW))
    untidy = "\ufeff\r\n" + json.dumps(ROW | {"version": 1.0}, ensure_ascii=False) + "\r\n \r\n"
    assert load(tmp_path, untidy, "ROWS.JSONL") == [clean]
    assert load(tmp_path, json.dumps([ROW], indent=2), "rows.json") == [clean]
    assert load(tmp_path, parquet([ROW | {"FAIL_TO_PASS": ["test_falls"]}]), "rows.parquet") == [clean]
    assert load(tmp_path, json.dumps(ROW | {"eval_script": "true"}))[0].digest != clean.digest


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (json.dumps(ROW | {"image": None}), "a.jsonl", "line 1 has no image.*leave suite.path"),
        (json.dumps(ROW) + "\n\n{", "a.jsonl", "line 3 is not valid"),
        (f"{json.dumps(ROW)}\n" * 2, "a.json", "should end in .jsonl"),
        (f"{json.dumps(ROW)}\n" * 2, "a.jsonl", "twice"),
        ('{"instance_id": "a", "model_patch": ""}', "a.jsonl", "not a SWE-bench row"),
        (json.dumps(ROW | {"FAIL_TO_PASS": "[]"}), "a.jsonl", "FAIL_TO_PASS"),
        (json.dumps(ROW | {"PASS_TO_PASS": "test_a"}), "a.jsonl", "PASS_TO_PASS"),
        (json.dumps(ROW | {"instance_id": "../a"}), "a.jsonl", "instance_id"),
        ("\n", "a.jsonl", "holds no tasks"),
        ("a,b", "a.csv", "not a .jsonl, .json or .parquet"),
        ("a,b", "a.parquet", "not valid parquet|pyarrow is not installed"),
    ],
    ids=lambda value: value[:25],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, name, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.jsonl cannot be read"):
        SUITES.build(spec(path=tmp_path / "none.jsonl")).load()


@pytest.mark.parametrize(("settings", "count"), [({}, 300), ({"limit": 20}, 20), ({"only": ["a", "b"]}, 2)])
def test_a_plan_counts_tasks_without_the_hub(monkeypatch, settings, count):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    assert len({task.id for task in SUITES.build(spec(**settings)).outline()}) == count


@pytest.mark.parametrize("first_line", ["# it's $HOME", "# context that git refuses"])
def test_the_solution_applies_with_fuzz_and_leaves_no_litter(tmp_path, first_line):
    (task,) = load(tmp_path, json.dumps(ROW))
    (tmp_path / "anvil.py").write_text(f"{first_line}\ng = 0\ndone\n")
    subprocess.run(["bash", "-c", task.solution.script], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "anvil.py").read_text() == f"{first_line}\ng = 9.8\ndone\n"
    assert {path.name for path in tmp_path.iterdir()} == {"rows.jsonl", *task.solution.files}


@pytest.mark.slow
def test_rows_from_the_hub_record_their_revision_and_hash(tmp_path):
    files = {
        "data/test-00000-of-00001.parquet": parquet([ROW]),
        "data/dev-00000-of-00001.parquet": parquet([ROW | {"instance_id": "dev-1"}]),
    }

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if "/SWE-bench/SWE-bench_Lite/" not in path + "/":
                body = None
            elif "/tree/" in path:
                entries = [
                    {
                        "type": "file",
                        "path": name,
                        "size": len(content),
                        "oid": hashlib.sha1(content).hexdigest(),
                    }
                    for name, content in files.items()
                ]
                body = json.dumps(entries).encode()
            elif path.startswith("/api/"):
                names = [{"rfilename": name} for name in files]
                body = json.dumps(
                    {"id": "SWE-bench/SWE-bench_Lite", "sha": COMMIT, "siblings": names}
                ).encode()
            else:
                body = files.get(path.partition(f"/resolve/{COMMIT}/")[2])
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{hashlib.sha1(body or b"").hexdigest()}"')
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            if body and self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # The hub's client reads its address when it is imported.
        env = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "PATH": os.defpath,
        }
        specs = json.dumps([spec(), spec(split="tset"), spec(dataset="acme/none")])
        done = subprocess.run([sys.executable, "-c", LOAD, specs], env=env, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    info, bad_split, bad_name = map(json.loads, done.stdout.splitlines())
    assert [task["id"] for task in info["tasks"]] == [ROW["instance_id"]]
    assert info["source"] == {
        "dataset": "SWE-bench/SWE-bench_Lite",
        "split": "test",
        "revision": COMMIT,
        "sha256": hashlib.sha256(files["data/test-00000-of-00001.parquet"]).hexdigest(),
    }
    assert "suite.split=tset" in bad_split
    assert "set suite.path" in bad_name


@pytest.mark.slow
def test_verified_is_filtered_by_difficulty_and_a_plan_counts_the_same_tasks(data):
    pytest.importorskip("pyarrow", reason="needs the swebench extra")
    file = data / "swebench" / "verified_test.parquet"
    for levels, count in ((None, 500), ("easy", 194), (["medium", "hard", "hard"], 306), ("hard", 45)):
        settings = spec("verified", difficulty=levels)
        tasks = SUITES.build(settings | {"path": file}).load()
        assert len(tasks) == len(SUITES.build(settings).outline()) == count
    assert {task.answers["difficulty"] for task in tasks} == {"1-4 hours", ">4 hours"}
    assert all("CONDA_PREFIX" in task.prelude for task in tasks)


def test_multilingual_loads_without_its_ungradable_row_and_warns_once(data, caplog):
    pytest.importorskip("pyarrow", reason="needs the swebench extra")
    suite = SUITES.build(spec("multilingual", path=data / "swebench" / "multilingual_test.parquet"))
    tasks = suite.load()
    assert len(suite.outline()) == len(tasks) == 299
    assert caplog.text.count("swebench_multilingual has never been run") == 1
    assert len(SUITES.build(spec("multilingual")).outline()) == 299
    assert caplog.text.count("swebench_multilingual has never been run") == 2
    assert all(task.solution.test_command and not task.prelude for task in tasks)


@pytest.mark.parametrize(
    ("row", "settings", "message"),
    [
        ({}, {"difficulty": "hard"}, "line 1 states no difficulty"),
        ({}, {"difficulty": "hard", "path": None}, "swebench_lite states none"),
        ({}, {"difficulty": "tough"}, "'easy', 'medium' or 'hard'"),
        ({"difficulty": "<15 min fix"}, {"difficulty": "hard"}, "leave none of the 1 row"),
        ({"difficulty": "<15 min fix"}, {"difficulty": "hard", "only": ["acme__anvil-1"]}, "it is easy"),
        ({}, {"exclude": "acme__anvil-1", "only": ["acme__anvil-1"]}, "suite.exclude names it too"),
    ],
)
def test_a_filter_that_cannot_apply_is_refused(tmp_path, row, settings, message):
    (tmp_path / "rows.jsonl").write_text(json.dumps(ROW | row))
    with pytest.raises(InputError, match=message):
        SUITES.build(spec(path=tmp_path / "rows.jsonl") | settings).outline()
