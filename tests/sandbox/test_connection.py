"""Choosing the engine, reaching it over ssh, and kits for a task's architecture."""

import gzip
import hashlib
import json
import os
import secrets
from contextlib import closing, suppress

import pytest
from aiohttp import web
from docker.errors import APIError

from tarebench.core.errors import InputError
from tarebench.core.kit import Kit
from tarebench.core.task import Task
from tarebench.network.server import Server
from tarebench.sandbox import SANDBOXES
from tarebench.sandbox.base import Mount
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
    monkeypatch.setenv("DOCKER_CERT_PATH", str(tmp_path))
    with pytest.raises(InputError, match="not in DOCKER_CERT_PATH"):
        SANDBOXES.build({"kind": "docker"}).check()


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
    assert f"at {remote_engine.host} (the context remote), on " in checks[0]["detail"]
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


@pytest.fixture
def base():
    """The name of an image for two architectures, in a registry on loopback. It holds no program."""
    served, kind = {}, "application/vnd.docker."

    def put(media, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        served[digest := f"sha256:{hashlib.sha256(data).hexdigest()}"] = kind + media, data
        return {"mediaType": kind + media, "digest": digest, "size": len(data)}

    def manifest(media, **fields):
        return put(media, {"schemaVersion": 2, "mediaType": kind + media, **fields})

    def variant(architecture):
        platform, empty = {"os": "linux", "architecture": architecture}, bytes(1024)
        layers = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(empty).hexdigest()}"]}
        config = {"rootfs": layers, "config": {"Env": [f"UNIQUE={secrets.token_hex(4)}"]}, "history": [{}]}
        return manifest(
            "distribution.manifest.v2+json",
            config=put("container.image.v1+json", platform | config),
            layers=[put("image.rootfs.diff.tar.gzip", gzip.compress(empty))],
        ) | {"platform": platform}

    both = manifest("distribution.manifest.list.v2+json", manifests=[variant("amd64"), variant("arm64")])
    served["base"] = served["task"] = served[both["digest"]]

    async def answer(request):
        media, data = served.get(request.path.rpartition("/")[2], ("text/plain", b""))
        return web.Response(body=data, content_type=media)

    (registry := Server()).app.router.add_get("/{path:.*}", answer)
    with registry:
        yield f"{registry.url.removeprefix('http://')}/two:base"


def test_a_kit_is_built_for_the_architecture_of_the_tasks_image(docker, base, tmp_path):
    native = docker.images.native
    [other] = {"linux/amd64", "linux/arm64"} - {native}
    (tmp_path / "Dockerfile").write_text("ARG BASE\nFROM $BASE\nCOPY Dockerfile /kit/\n")
    kit, pulled = Kit(build=str(tmp_path)), base.replace(":base", ":task")
    task = Task(id="t", prompt="", digest="", image=pulled)
    sandboxes = SANDBOXES.build({"kind": "docker", "base_image": base, "platform": other})
    made, images = [], sandboxes.images
    try:
        made += [sandboxes.kit_image(kit), sandboxes.mounted_image(kit, task), base]
        assert [images.platform_of(image) for image in made] == [native, other, native]
        assert not images.has(pulled)
        mount = sandboxes.mount(Mount("/kit", kit), sandboxes.image_id(task))
        made.append(pulled)
        assert mount["Source"] == images.volume(made[1])
        sandboxes.client.api.remove_container(f"tarebench-kit-{made[1].removeprefix('sha256:')[:24]}", v=True)
    finally:
        variant = f"tarebench/base:{hashlib.sha256(base.encode()).hexdigest()[:16]}-{other.replace('/', '-')}"
        for image in [*made, variant]:
            with suppress(APIError):
                sandboxes.client.api.remove_image(image, force=True)
