"""Building images that install packages, on a machine whose registries need its own certificates."""

import os
import ssl
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def building(docker, tmp_path_factory):
    """The overrides under which a run's Dockerfiles can reach packages."""
    folder = tmp_path_factory.mktemp("base") / "trusting"
    folder.mkdir()
    bundle = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    (folder / "trusted.crt").write_bytes(Path(bundle).read_bytes())
    (folder / "Dockerfile").write_text(
        f"FROM {docker.base_image}\nCOPY trusted.crt /\n"
        "ENV PIP_CERT=/trusted.crt SSL_CERT_FILE=/trusted.crt NODE_EXTRA_CA_CERTS=/trusted.crt\n"
    )
    return [f"sandbox.base_image={docker.images.build(folder)}", "sandbox.build_network=host"]
