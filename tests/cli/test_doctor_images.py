"""The disk, the login and the engine, against the images of the suite."""

import json
import shutil
from types import SimpleNamespace

import pytest
from docker import DockerClient

from tests.support.harbor import write_task


@pytest.fixture
def doctor(cli, docker, monkeypatch, tmp_path):
    """The text of the findings that are not `ok`, on a disk with 50 GB free."""
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50e9))

    def command(*overrides, config=None, experiment="swebench_served"):
        (tmp_path / "config.json").write_text(json.dumps(config or {}))
        checks = json.loads(cli("doctor", f"+experiment={experiment}", *overrides, "--json").out)["checks"]
        return " ".join(f"{one['detail']} {one['fix']}" for one in checks if one["fix"])

    return command


def test_the_disk_is_compared_with_what_the_run_will_hold(doctor):
    assert "300 images like SWE-bench's take about 120 GB" in doctor()
    assert "take about" not in doctor("suite.limit=20") + doctor("sandbox.keep_images=8")


def test_many_pulls_from_docker_hub_need_a_login(doctor):
    assert "docker login" in doctor()
    assert "docker login" in doctor(config={"auths": {"other.test": {}}})
    assert "docker login" not in doctor(config={"auths": {"https://index.docker.io/v1/": {}}})
    assert "docker login" not in doctor("suite.limit=20")


@pytest.mark.parametrize(("prefix", "asked"), [("tarebench-absent", True), ("127.0.0.1:1", False)])
def test_only_docker_hubs_images_count_towards_its_limit(doctor, tmp_path, prefix, asked):
    for number in range(51):
        write_task(tmp_path / f"tasks/{number}", f'[environment]\ndocker_image = "{prefix}/task:{number}"')
    assert ("docker login" in doctor("suite=harbor", "suite.path=tasks", experiment="quickstart")) == asked


def test_a_rootless_engine_is_warned_of_matplotlib(doctor, docker, monkeypatch):
    info = docker.client.info()
    for options in ([], ["name=rootless"]):
        monkeypatch.setattr(DockerClient, "info", lambda _, o=options: info | {"SecurityOptions": o})
        assert ("/etc/subuid" in doctor()) == bool(options)
