"""Pulling from a real registry on loopback."""

import io
import secrets
import shutil
import socket
import subprocess
import tarfile
import time

import pytest

from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES


@pytest.fixture
def images(docker, tmp_path):
    """The names of four images. The engine holds the first; the others are only in the registry."""
    if not shutil.which("docker-registry"):
        pytest.skip("needs docker-registry")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    host = "{}:{}".format(*address)
    settings = tmp_path / "registry.yaml"
    settings.write_text(f"version: 0.1\nstorage: {{inmemory: {{}}}}\nhttp: {{addr: '{host}'}}\n")
    with subprocess.Popen(
        ["docker-registry", "serve", settings], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as registry:
        try:
            while registry.poll() is None and socket.socket().connect_ex(address):
                time.sleep(0.05)
            names = [f"{host}/task{number}:latest" for number in range(4)]
            for name in names:
                with tarfile.open(fileobj=(layer := io.BytesIO()), mode="w") as tar:
                    tar.addfile(tarfile.TarInfo(secrets.token_hex(8)))
                docker.client.api.import_image_from_data(layer.getvalue(), repository=name)
                docker.client.images.push(name)
            for name in names[1:]:
                docker.client.images.remove(name)
            yield names
            docker.client.images.remove(names[0])
        finally:
            registry.kill()


def test_a_run_removes_the_images_that_it_pulled_and_no_others(docker, images):
    def held():
        return [number for number, name in enumerate(images) if docker.client.images.list(name)]

    sandboxes = SANDBOXES.build({"kind": "docker", "keep_images": 2})
    ids = [sandboxes.image_id(Task(id="t", prompt="", digest="", image=images[n])) for n in (0, 1, 2, 1, 3)]
    assert held() == [0, 1, 3] and ids[1] == ids[3] == docker.client.images.get(images[1]).id
    assert sandboxes.image_id(Task(id="t", prompt="", digest="", image=images[2])) == ids[2]
    sandboxes.close()
    assert held() == [0] and "keep_images" not in sandboxes.model_dump()
