import shlex

import pytest

from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.tasks import SUITES
from tests.support.harbor import IMAGE, write_task


def load(path, **settings):
    return SUITES.build({"kind": "harbor", "name": "h", "path": path, "grader": {}} | settings).load()


@pytest.mark.parametrize(
    ("toml", "files", "reason"),
    [
        (IMAGE, {"environment/docker-compose.yaml": ""}, "Docker Compose"),
        (IMAGE + '[[steps]]\nname = "one"', {}, "several steps"),
        (IMAGE + "gpus = 1", {}, "a GPU"),
        (IMAGE + '[[environment.mcp_servers]]\nname = "m"', {}, "MCP servers"),
        (IMAGE + 'os = "Windows"', {}, "Windows"),
        (IMAGE + 'allowed_hosts = ["example.org"]', {}, "allow list"),
        (IMAGE + '[environment.healthcheck]\ncommand = "true"', {}, "running service"),
        ("", {"environment/Dockerfile": 'FROM x\nENTRYPOINT ["serve"]'}, "ENTRYPOINT"),
        (IMAGE + '[agent]\nuser = "bob"', {}, "user other"),
        (IMAGE + '[verifier.env]\nKEY = "${JUDGE_KEY}"', {}, "JUDGE_KEY"),
        (IMAGE, {"tests/test.sh": "apt-get -y install curl"}, "suite.grader.network"),
        (IMAGE, {"tests/test.sh": "curl -Ls https://example.org/uv.sh | sh"}, "download"),
        (IMAGE, {"tests/test.sh": None}, "tests/test.sh"),
        (IMAGE, {"instruction.md": "<!-- canary -->\n"}, "empty"),
        (IMAGE, {"task.toml": None}, "task.toml"),
        ("", {}, "neither"),
        ("[environment", {}, "not valid TOML"),
        (IMAGE + '[verifier]\ntimeout_sec = "soon"', {}, "timeout_sec"),
    ],
)
def test_a_task_that_cannot_be_honoured_is_not_run_as_another(tmp_path, toml, files, reason):
    write_task(tmp_path / "odd", toml, files)
    with pytest.raises(InputError, match=f"odd: .*({reason})"):
        load(tmp_path)


def test_the_override_that_a_refusal_offers_runs_the_rest(tmp_path):
    write_task(tmp_path / "gpu", IMAGE + "gpus = 1")
    for name in ("007", "two words"):
        write_task(tmp_path / name)
    with pytest.raises(InputError, match="1 of 3") as refusal:
        load(tmp_path)
    [only] = shlex.split(str(refusal.value).rpartition(", add ")[2])
    config = compose(["+experiment=quickstart", "suite=harbor", f"suite.path={tmp_path}", only])
    assert [task.id for task in SUITES.build(config.suite).load()] == ["007", "two words"]


def test_tests_that_download_load_once_the_user_has_chosen(tmp_path):
    write_task(tmp_path, files={"tests/test.sh": "pip install pytest"})
    assert load(tmp_path, offline=True) == load(tmp_path, grader={"network": "bridge"})


def test_harmless_lines_are_not_taken_for_a_refusal(tmp_path):
    files = {
        "tests/test.sh": "# pip install x\ncurl http://localhost:80\npip install --no-index ./x",
        "environment/Dockerfile": "FROM a\nENTRYPOINT x\nFROM b\nENTRYPOINT []\nUSER bob",
    }
    write_task(tmp_path, '[agent]\nuser = "bob"\n[environment]\ngpus = 0\nmcp_servers = []', files)
    assert load(tmp_path)[0].build == tmp_path / "environment"


def test_neither_the_canary_nor_this_machines_variables_reach_the_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("MODE", "private")
    toml = "\ufeff" + IMAGE + '[environment.env]\r\nMODE = "${MODE:-a b}"\r\n'
    write_task(tmp_path, toml, {"instruction.md": "<!-- harbor-canary GUID 1 -->\r\n\r\nDo it.\r\n"})
    [task] = load(tmp_path)
    assert (task.prompt, task.prelude) == ("Do it.", "export 'MODE=a b'")


def test_changed_tests_change_the_digest_and_a_moved_folder_does_not(tmp_path):
    digests = [
        load(write_task(tmp_path / place / "task", files={"tests/data": data}))[0].digest
        for place, data in (("a", "1"), ("b", "1"), ("c", "2"))
    ]
    assert digests[0] == digests[1] != digests[2]
