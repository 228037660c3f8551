"""An environment as a folder of this machine, for sandbox=local. It uses the machine's Python, Node or Go."""

import fcntl
import logging
import os
import shlex
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.recipe import Environment
from tarebench.sandbox import installing, package_settings
from tarebench.sandbox.base import Sandbox

log = logging.getLogger(__name__)


def build(environment: Environment, shell: Callable[[], AbstractContextManager[Sandbox]]) -> Path:
    """The environment's folder in the user's cache, built unless it is there."""
    recipe = environment.recipe
    if recipe.language in ("node", "go") and not shutil.which(recipe.language):
        raise InputError(f"sandbox=local needs {recipe.language} on PATH. Install it, or use Docker.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tarebench", "environments")
    cache.mkdir(parents=True, exist_ok=True)
    root = cache.resolve() / installing.identity(recipe)
    with root.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "complete").exists():
            log.info("Installing dependencies in %s. This happens once.", root)
            shutil.rmtree(root, ignore_errors=True)
            given = package_settings.read(recipe.language, in_container=False)
            with installing.checked_out(environment) as tree, shell() as sandbox:
                sandbox.workdir = str(root / "workspace")
                installing.install(sandbox, recipe, tree, str(root), sandbox.workdir, given)
            (root / "complete").touch()
    return root


def enter(sandbox: Sandbox, root: Path) -> None:
    """Give the workspace its dependencies, as hard links where the disk allows."""
    source = shlex.quote(f"{root}/workspace/.")
    sandbox.must(f"cp -al {source} . 2>/dev/null || {{ rm -rf ./* ./.[!.]*; cp -a {source} .; }}")
