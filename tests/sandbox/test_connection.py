"""Choosing the engine, reaching it over ssh, and kits for a task's architecture."""

import io
import json
import os
import secrets
import tarfile
from contextlib import closing

import pytest

from tarebench.core.errors import InputError
from tarebench.core.kit import Kit
from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES
from tarebench.sandbox.connection import find_engine
from tests.support.engines import use_context


def test_the_engine_is_chosen_as_the_docker_command_chooses_it(monkeypatch, tmp_path):
    use_context(monkeypatch, tmp_path, "other", f"unix://{tmp_path}/other")
    use_context(monkeypatch, tmp_path, "colima", f"unix://{tmp_path}/colima")
    assert str(find_engine()) == f"unix://{tmp_path}/colima (the context colima)"
    with pytest.raises(InputError, match=r"No Docker engine answers at .*the context colima"):
        SANDBOXES.build({"kind": "docker"}).check()
    monkeypatch.setenv("DOCKER_CONTEXT", "other")
    assert find_engine().host == f"unix://{tmp_path}/other"
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/named")
    assert find_engine().host == f"unix://{tmp_path}/named"


def test_a_context_that_is_absent_or_damaged_never_means_the_default_engine(cli, monkeypatch, tmp_path):
    use_context(monkeypatch, tmp_path, "colima", f"unix://{tmp_path}/colima")
    next(tmp_path.glob("contexts/meta/*/meta.json")).write_text("{")
    with pytest.raises(InputError, match="'colima' cannot be read"):
        find_engine()
    monkeypatch.setenv("DOCKER_CONTEXT", "colimma")
    result = cli("doctor", "+experiment=quickstart", "provider=simulated", "sandbox=docker")
    assert result.code == 1
    assert "no Docker context 'colimma'" in " ".join(result.out.split())


def test_doctor_names_the_engine_and_does_not_measure_our_disk_for_it(cli, remote_engine):
    checks = json.loads(cli("doctor", "--json").out)["checks"]
    assert f"at {remote_engine.host} (the context remote)" in checks[0]["detail"]
    assert "the engine's disk is not visible here" in [one["detail"] for one in checks]


def test_an_engine_behind_ssh_is_reached_by_the_users_own_ssh(docker, monkeypatch, tmp_path):
    # It notes its arguments, and runs the remote command here.
    (ssh := tmp_path / "ssh").write_text(
        f'#!/bin/sh\necho "$@" >{tmp_path}/asked; shift 5; DOCKER_HOST={docker.engine.host} exec "$@"\n'
    )
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DOCKER_HOST", "ssh://me@127.0.0.1:2222")
    sandboxes = SANDBOXES.build({"kind": "docker"})
    task = Task(id="t", prompt="", digest="", image=docker.default_image)
    with closing(sandboxes.client), sandboxes.open(task) as box:
        assert box.run("cat", stdin=b"over ssh").text == "over ssh"
    assert (tmp_path / "asked").read_text().endswith("-- ssh://me@127.0.0.1:2222 docker system dial-stdio\n")


def test_a_kit_is_built_for_the_architecture_of_the_tasks_image(docker, tmp_path):
    """Nothing here emulates another architecture, so these images hold no program."""
    other = "linux/arm64" if docker.images.native == "linux/amd64" else "linux/amd64"
    (tmp_path / "Dockerfile").write_text(f"FROM scratch\nCOPY Dockerfile /kit/{secrets.token_hex(4)}\n")
    kit, api = Kit(build=str(tmp_path)), docker.client.api
    with tarfile.open(fileobj=(empty := io.BytesIO()), mode="w"):
        pass
    name = f"tarebench-test/foreign:{secrets.token_hex(4)}"
    query = {"fromSrc": "-", "repo": name, "platform": other}
    api.post(f"{api.base_url}/images/create", params=query, data=empty.getvalue()).raise_for_status()
    foreign = docker.mounted_image(kit, Task(id="t", prompt="", digest="", image=name))
    native = docker.mounted_image(kit, Task(id="t", prompt="", digest=""))
    try:
        assert [docker.images.platform_of(image) for image in (foreign, native)] == [
            other,
            docker.images.native,
        ]
        assert docker.kit_image(kit) == native
    finally:
        for image in {name, foreign, native}:
            api.remove_image(image, force=True)
