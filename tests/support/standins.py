"""Stand-ins for SWE-bench's images, made from conda-forge's Pythons and packages from PyPI.

Each tree is a release near the instance's base commit, so they test the harness and give no score.
The host downloads; the image builds need no network.
"""

import argparse
import fcntl
import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docker
import pytest

from tarebench.core.errors import InputError, suggest
from tarebench.core.models import digest

BASE = "debian:bookworm-slim"
PREFIX = "/opt/miniconda3/envs/testbed"
QUICK = ("pallets__flask-4992", "pytest-dev__pytest-7432")

# The evaluation scripts source `activate` and call `conda`, which have nothing to do here.
PYTHON = f"""\
COPY python {PREFIX}
RUN mkdir /opt/miniconda3/bin && echo 'conda() {{ :; }}' >/opt/miniconda3/bin/activate
"""
# The scripts name the base commit, which a release lacks, so a replace ref stands for it. They also
# run `git show`, which would print the whole tree if there were only one commit.
SETUP = r"""
set -eu
python -m pip install -q --no-deps wheels/*
mkdir /testbed
tar -xf sdist/* -C /testbed --strip-components=1 --no-same-owner
cd /testbed
if [ -d sympy ] && [ ! -e bin/test ]; then install -D /tmp/standin/sympy_test bin/test; fi
git init -q
printf '%s\n' __pycache__/ '*.pyc' '*.egg-info/' .tox/ .pytest_cache/ >>.git/info/exclude
eval "$INSTALL --no-deps"
git -c core.bigFileThreshold=1 -c core.compression=1 add -A
commit() { git -c user.name=none -c user.email=none@localhost -c gc.auto=0 commit -q --allow-empty -m "$1"; }
commit Release
for base in $COMMITS; do git update-ref "refs/replace/$base" HEAD; done
commit Setup
"""
SYMPY_TEST = """\
#!/usr/bin/env python
import sys
import sympy
paths = [argument for argument in sys.argv[1:] if not argument.startswith("-")]
sys.exit(0 if sympy.test(*paths, verbose=True, colors=False) else 1)
"""


def build(environments: Path, rows: Path, out: Path, only=(), base: str = BASE) -> Path:
    """Build the images that are missing, and write their rows to `out` with only `image` replaced."""
    facts = json.loads(environments.read_text())
    instances = facts["instances"]
    known = {
        row["instance_id"]: row
        for row in map(json.loads, filter(bytes.strip, rows.read_bytes().splitlines()))
    }
    chosen = list(only or instances)
    for name in chosen:
        for file, names in ((environments, instances), (rows, known)):
            if name not in names:
                raise InputError(f"{file} has no instance {name!r}. {suggest(name, names)}")

    def recipe(name):
        kept = {
            key: instances[name][key]
            for key in ("environment", "sdist", "python", "packages", "install_command")
        }
        return kept | {"env": facts["common"]["env"] | instances[name].get("env", {})}

    client = docker.from_env(timeout=900)

    def image(name):
        sharing = [other for other in instances if other in known and recipe(other) == recipe(name)]
        return _project(client, base, recipe(name), sorted(known[other]["base_commit"] for other in sharing))

    with ThreadPoolExecutor(2) as pool:
        images = dict(zip(chosen, pool.map(image, chosen), strict=True))
    out.write_text("".join(json.dumps(known[name] | {"image": images[name]}) + "\n" for name in chosen))
    return out


def _python(client, base, version):
    def fill(folder):
        create = ["micromamba", "create", "-qy", "-p", folder / "python", "--relocate-prefix", PREFIX]
        _run(*create, "--override-channels", "-c", "conda-forge", f"python={version}", "pip")

    return _image(client, f"python-{version}", f"FROM {base}\n{PYTHON}", None, fill)


def _project(client, base, recipe, commits):
    sdist = recipe["sdist"]

    def fill(folder):
        download = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d"]
        wheels = ["--python-version", recipe["python"], *recipe["packages"]]
        _run(*download, folder / "wheels", *wheels)
        _run(
            *download, folder / "sdist", "--no-binary", sdist["name"], f"{sdist['name']}=={sdist['version']}"
        )
        if hashlib.sha256((folder / "sdist" / sdist["filename"]).read_bytes()).hexdigest() != sdist["sha256"]:
            raise InputError(f"{sdist['filename']} does not have the recorded hash.")
        (folder / "setup.sh").write_text(SETUP)
        (folder / "sympy_test").write_text(SYMPY_TEST)

    env = " ".join(f"{key}={json.dumps(value)}" for key, value in recipe["env"].items())
    arguments = f"INSTALL={json.dumps(recipe['install_command'])} COMMITS='{' '.join(commits)}'"
    dockerfile = f"""\
FROM {_python(client, base, recipe["python"])}
ENV PATH={PREFIX}/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin {env}
COPY . /tmp/standin
RUN cd /tmp/standin && {arguments} bash setup.sh && rm -r /tmp/standin
WORKDIR /testbed
"""
    return _image(client, recipe["environment"].lower(), dockerfile, [recipe, SETUP, SYMPY_TEST], fill)


def _image(client, name, dockerfile, inputs, fill):
    """The tag of an image, built by whichever thread or process asks first."""
    tag = f"tarebench-standin/{name}:{digest([dockerfile, inputs])[:12]}"
    with Path(tempfile.gettempdir(), f"tarebench-standin-{os.getuid()}-{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if client.api.images(name=tag, quiet=True):
            return tag
        sys.stderr.write(f"Building {tag}\n")
        with tempfile.TemporaryDirectory() as scratch:
            fill(Path(scratch))
            Path(scratch, "Dockerfile").write_text(dockerfile)
            try:
                client.images.build(path=scratch, tag=tag, network_mode="none", rm=True, forcerm=True)
            except docker.errors.BuildError as error:
                log = "".join(line.get("stream", "") for line in error.build_log)
                raise InputError(f"{tag} did not build:\n{log[-2000:]}") from None
    return tag


def _run(*command):
    if not shutil.which(command[0]):
        raise InputError(f"{command[0]} is not installed.")
    done = subprocess.run(command, capture_output=True, text=True, cwd=tempfile.gettempdir())
    if done.returncode:
        raise InputError(f"{' '.join(map(str, command[:4]))} failed:\n{done.stderr[-2000:]}")


@pytest.fixture(scope="session")
def standins(docker, data, tmp_path_factory):
    """A rows file for two quick instances, or for all of them under TAREBENCH_TEST_ALL_INSTANCES."""
    if not importlib.util.find_spec("swebench"):
        pytest.skip("needs the swebench extra")
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba, to build the stand-in images")
    return build(
        data / "swebench" / "environments.json",
        data / "swebench" / "lite_test.jsonl",
        tmp_path_factory.mktemp("standins") / "rows.jsonl",
        only=() if os.environ.get("TAREBENCH_TEST_ALL_INSTANCES") else QUICK,
    )


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.support.standins", description=__doc__)
    parser.add_argument("environments", type=Path, help="the facts of each environment, as JSON")
    parser.add_argument("rows", type=Path, help="SWE-bench rows, as JSON lines")
    parser.add_argument("out", type=Path, help="where the rows that name the stand-ins go")
    parser.add_argument("--only", nargs="+", default=(), metavar="ID")
    parser.add_argument("--base", default=BASE, help="a Debian image with git and patch")
    try:
        print(build(**vars(parser.parse_args())))
    except (InputError, OSError, json.JSONDecodeError, docker.errors.DockerException) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
