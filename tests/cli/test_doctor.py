import json
import shutil
import socket
from importlib import metadata
from types import SimpleNamespace

import pytest

from tests.support.harbor import write_task

QUICK = ("+experiment=quickstart", "suite.limit=1")
LOCAL = (*QUICK, "sandbox=local")


@pytest.fixture
def doctor(cli):
    """The exit code, and the findings that are not `ok`."""

    def command(*arguments):
        result = cli("doctor", *arguments, "--json")
        checks = json.loads(result.out)["checks"]
        assert all(bool(one["fix"]) == (one["status"] != "ok") for one in checks)
        return result.code, {one["check"]: one["status"] for one in checks if one["fix"]}

    return command


@pytest.fixture
def no_engine(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")


def test_a_lack_fails_only_the_experiment_that_needs_it(doctor, no_engine):
    for arguments, code, engine, key in (
        ((), 0, "note", "note"),
        (QUICK, 0, "note", None),
        ((*QUICK, "provider=anthropic"), 1, "missing", "missing"),
        (("+experiment=calibration",), 0, "note", None),
    ):
        got, found = doctor(*arguments)
        assert (got, found["engine"]) == (code, engine)
        assert not key or found["key"] == key


def test_a_study_without_sandboxes_is_asked_only_for_what_it_uses(doctor, no_engine):
    migration = "+experiment=model_migration"
    for arguments, lacks in (
        ((migration,), {"key"}),
        ((migration, "provider=simulated"), set()),
        ((migration, "provider=simulated", "suite.path=absent"), {"tasks"}),
        (("+experiment=replay", "~arms.distil"), set()),
    ):
        code, found = doctor(*arguments)
        assert (code, {name for name in found if found[name] == "missing"}) == (bool(lacks), lacks)


def test_an_engine_that_never_answers_does_not_hang_it(doctor, monkeypatch):
    monkeypatch.setattr("tarebench.doctor.engine.ENGINE_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{silent.getsockname()[1]}")
        assert doctor(*QUICK, "sandbox=docker")[1]["engine"] == "missing"


def test_the_key_is_neither_printed_nor_sent(cli, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-dummy-key")
    with socket.create_server(("127.0.0.1", 0)) as server:
        paid = (*LOCAL, "provider=anthropic", f"provider.base_url=http://127.0.0.1:{server.getsockname()[1]}")
        results = [cli("doctor", *paid), cli("doctor", *paid, "provider.key_env=sk-dummy-key")]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert [result.code for result in results] == [0, 1]
    assert not any("sk-dummy" in result.out + result.err for result in results)


def test_a_missing_extra_is_named_and_no_tasks_are_downloaded(cli, no_engine, monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(
        "tarebench.core.installed.metadata", SimpleNamespace(**vars(metadata) | {"version": absent})
    )
    result = cli("doctor", "+experiment=swebench_served", "--json")
    checks = json.loads(result.out)["checks"]
    fixes = " ".join(one["fix"] for one in checks if one["check"] == "extras")
    assert (result.code, checks[0]["status"]) == (1, "ok")
    assert ".[swebench]" in fixes and ".[distil]" in fixes


def test_old_prices_warn_and_a_full_disk_fails(doctor, tmp_path, monkeypatch):
    (tmp_path / "conf/prices").mkdir(parents=True)
    rates = "{input: 1, output: 1, cache_read: 1, cache_write_5m: 1, cache_write_1h: 1}"
    (tmp_path / "conf/prices/old.yaml").write_text(
        f"{{provider: old, source: x, checked: 2020-01-01, models: {{aged: {{prices: [{rates}]}}}}}}"
    )
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    assert doctor(*LOCAL, "model=aged") == (1, {"prices": "note", "disk": "missing"})


def test_an_absent_image_and_another_architecture_are_noted(doctor, docker, tmp_path):
    write_task(tmp_path / "one", '[environment]\ndocker_image = "tarebench-absent:1"')
    code, found = doctor(*QUICK, "suite=harbor", "suite.path=one", "+sandbox.platform=linux/s390x")
    assert (code, found["images"], found["architecture"]) == (0, "note", "note")
    assert not (tmp_path / "runs").exists()
