"""Building images once for all workers, on a machine whose registries need its own certificates."""

import fcntl
import os
import ssl
import tempfile
from pathlib import Path

import pytest

from tarebench.sandbox.images import Images


@pytest.fixture(scope="session")
def shared_builds():
    """A worker waits for another's build of the same folder, and then finds the image in the engine."""
    build = Images.build_for

    def locked(self, platform, folder, arguments):
        with Path(tempfile.gettempdir(), f"tarebench-build-{os.getuid()}-{folder.name}.lock").open(
            "w"
        ) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return build(self, platform, folder, arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Images, "build_for", locked)
        yield


@pytest.fixture(scope="session")
def trusting(docker, tmp_path_factory):
    """A base image that trusts the certificates that this machine trusts."""
    folder = tmp_path_factory.mktemp("base") / "trusting"
    folder.mkdir()
    bundle = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    (folder / "trusted.crt").write_bytes(Path(bundle).read_bytes())
    (folder / "Dockerfile").write_text(
        f"FROM {docker.base_image}\nCOPY trusted.crt /\n"
        "ENV PIP_CERT=/trusted.crt SSL_CERT_FILE=/trusted.crt NODE_EXTRA_CA_CERTS=/trusted.crt\n"
    )
    return docker.images.build(folder)


@pytest.fixture(scope="session")
def building(trusting):
    """The overrides under which a run's Dockerfiles can reach packages."""
    return [f"sandbox.base_image={trusting}", "sandbox.build_network=host"]
