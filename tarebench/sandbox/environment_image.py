"""An environment as a Docker image.

It is one container's final state, so no layer or history holds what was removed before the end: the
project's source, and the credentials of package registries.
"""

import logging
import os
import re
import shlex
import tarfile
import tempfile
from contextlib import closing, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from docker import DockerClient
from docker.errors import APIError

from tarebench.core.errors import InputError
from tarebench.core.recipe import DEPENDENCY_FILES, Environment, Recipe
from tarebench.sandbox import installing, package_settings
from tarebench.sandbox.base import Sandbox
from tarebench.sandbox.images import Images
from tarebench.sandbox.installing import ROOT, NoEnvironment
from tarebench.sandbox.package_settings import Settings
from tarebench.sandbox.shell import Shell
from tarebench.sandbox.streams import socket_of

log = logging.getLogger(__name__)
WORKSPACE = "/workspace"
_NEED_GIT = "command -v git || { apt-get update && apt-get install -y --no-install-recommends git; }"
_LONG_ENOUGH = 12
"""A shorter password may be a word that any package holds."""


def build(client: DockerClient, images: Images, environment: Environment, network: str | None) -> str:
    """The name of the environment's image, built unless the engine has it."""
    recipe = environment.recipe
    name = f"tarebench/environment:{installing.identity(recipe)}"
    with images.lock(name):
        if not images.has(name):
            log.info("Building the image %s. This happens once.", name)
            with installing.checked_out(environment) as tree:
                own = recipe.language == "dockerfile"
                base = _from_dockerfile(images, recipe, tree) if own else recipe.base_image
                _install(client, images.id(base, lasting=True), recipe, tree, name, network)
    return name


def _from_dockerfile(images: Images, recipe: Recipe, tree: Path) -> str:
    """The source files are empty in its context, as a build could copy or compile them to anywhere."""
    for path in tree.rglob("*"):
        name = path.relative_to(tree).as_posix()
        if path.is_file() and not path.is_symlink() and not is_dependency_file(name, recipe.install):
            path.write_bytes(b"")
    (tree / "Dockerfile").unlink(missing_ok=True)
    (tree / "Dockerfile").write_text(recipe.install, encoding="utf-8")
    try:
        return images.build(tree)
    except InputError as error:
        said = str(error).replace(f"The image in {tree} did not build: ", "")
        raise NoEnvironment(
            "the Dockerfile does not build",
            f"{said}\nIt sees only dependency files and the files that it names. All others are empty.",
        ) from None


def is_dependency_file(path: str, dockerfile: str) -> bool:
    named = re.search(rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w./-])", dockerfile)
    return bool(named) or any(fnmatch(f"/{path}", f"*/{pattern}") for pattern in DEPENDENCY_FILES)


def _install(client: DockerClient, base: str, recipe: Recipe, tree: Path, name: str, net: str | None) -> None:
    own = recipe.language == "dockerfile"
    given = Settings() if own else package_settings.read(recipe.language, in_container=True)
    container = client.containers.create(
        base,
        entrypoint=["bash"],
        user="0",
        stdin_open=True,
        auto_remove=True,
        network_mode=net,
        # These would become part of the image, and a proxy's address may hold a password.
        use_config_proxy=False,
    )
    try:
        stream: Any = container.attach_socket(params={"stdin": 1, "stdout": 1, "stream": 1})
        try:
            container.start()
        except APIError as error:
            raise InputError(f"The base image does not start. It needs bash: {error.explanation}") from None
        channel = socket_of(stream)
        with closing(stream._response), closing(Shell(channel, framed=True, pids=1 << 20)) as shell:
            workdir = container.attrs["Config"]["WorkingDir"].rstrip("/") if own else ""
            sandbox = Sandbox(shell, workdir or WORKSPACE)
            if sandbox.run(_NEED_GIT, timeout=600).status != 0:
                raise InputError("The base image has no git, which a sandbox needs. Install it there.")
            if given.paths:
                _copy_in(sandbox, given.paths)
            installing.install(sandbox, recipe, tree, ROOT, WORKSPACE, given)
            _remove_credentials(sandbox, given)
            # A login shell, as some agents start, would otherwise set PATH anew.
            profile = '[ -z "$TAREBENCH_PATH" ] || PATH=$TAREBENCH_PATH\n'
            sandbox.must("mkdir -p /etc/profile.d; cat >/etc/profile.d/zz-path.sh", stdin=profile.encode())
            sandbox.must('rm -rf "$TAREBENCH_STATE/home"; rm -rf /run/settings/* 2>/dev/null; true')
            container.commit(*name.split(":"), changes=["ENTRYPOINT []", 'CMD ["bash"]'])
    finally:
        with suppress(APIError):
            container.remove(force=True, v=True)


def _copy_in(sandbox: Sandbox, paths: dict[str, str]) -> None:
    """Copied and not mounted, as the engine may not see this machine's files."""
    with tempfile.TemporaryFile() as archive:
        with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
            for source, target in paths.items():
                # A folder of certificates may hold links that lead nowhere.
                tar.add(source, target, recursive=False)
                for path in filter(Path.exists, Path(source).rglob("*")):
                    tar.add(path, f"{target}/{path.relative_to(source)}", recursive=False)
        done = sandbox.run("tar -xf - --no-same-owner -C /", timeout=600, stdin=archive)
    if done.status != 0:
        raise InputError(f"{', '.join(paths)} could not be copied into the build: {done.text[-500:]}")


def _remove_credentials(sandbox: Sandbox, given: Settings) -> None:
    """Package managers note where each package came from, at times with the password in the address."""
    search = f"grep -rlF -f - {ROOT} {WORKSPACE}"
    for login in given.logins:
        edit = shlex.quote("s/:\\/\\/" + re.sub(r"[][\\.*^$]", r"\\\g<0>", login) + "/:\\/\\//g")
        sandbox.must(f'{search} -I | while IFS= read -r f; do sed -i {edit} "$f"; done', stdin=login.encode())
    if secrets := [secret for secret in given.secrets if len(secret) >= _LONG_ENOUGH]:
        found = sandbox.run(search, timeout=600, stdin=os.fsencode("\n".join(secrets)))
        if found.status == 0:
            raise NoEnvironment("its install stores a registry's credential", f"It is in:\n{found.text}")
