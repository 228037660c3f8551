"""Stand-ins for the official python, node and golang images, made from conda-forge's builds.

TAREBENCH_TEST_TOOLCHAINS names a folder that holds the environments `node` and `go`, as .ci/run makes them.
"""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tarebench.sandbox.installing import BASE_IMAGES, ROOT

_STEPS = {
    "python": "",
    "node": "COPY bin /usr/local/bin\nCOPY lib /usr/local/lib\n",
    # Go compiles its standard library on first use. Here that happens once, not in every test's image.
    "go": f"""COPY go /usr/local/go
ENV PATH=/usr/local/go/bin:$PATH CGO_ENABLED=0
RUN mkdir /tmp/m && cd /tmp/m && go mod init m && echo 'package m' >m_test.go \\
  && GOCACHE={ROOT}/go-cache go test && rm -r /tmp/m
""",
}


def toolchain(language):
    if not (folder := os.environ.get("TAREBENCH_TEST_TOOLCHAINS")):
        pytest.skip("TAREBENCH_TEST_TOOLCHAINS is not set")
    return Path(folder, language)


def stand_in(docker, language):
    """Make sure that the engine has an image under the name of the language's default base."""
    # A developer's own engine, whose tests name no toolchains, gets no stand-in under a real name.
    name, tools = BASE_IMAGES[language], toolchain(language)
    with Path(tempfile.gettempdir(), f"tarebench-stand-in-{os.getuid()}-{language}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not docker.client.images.list(name):
            with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as context:
                Path(scratch, "Dockerfile").write_text(f"FROM {docker.base_image}\n{_STEPS[language]}")
                parts = {"python": [], "node": ["bin", "lib"], "go": ["go"]}[language]
                more = ["-C", tools, "--exclude=go/test", *parts] if parts else []
                subprocess.run(["tar", "-c", "-C", scratch, "Dockerfile", *more], stdout=context, check=True)
                context.seek(0)
                docker.client.images.build(
                    fileobj=context, custom_context=True, tag=name, rm=True, network_mode="none"
                )
    return name


def on_path(monkeypatch, language):
    """Make the language's tools the machine's own, for sandbox=local."""
    monkeypatch.setenv("PATH", f"{toolchain(language) / 'bin'}{os.pathsep}{os.environ['PATH']}")
