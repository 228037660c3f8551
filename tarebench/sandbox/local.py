"""A temporary folder on this machine. It isolates nothing: commands run with the user's rights."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.kit import Kit, locate
from tarebench.core.task import Task
from tarebench.sandbox import environment_folder, installing
from tarebench.sandbox.base import Mount, Sandbox, Sandboxes
from tarebench.sandbox.shell import Shell


class LocalSandboxes(Sandboxes):
    """Sandboxes that are temporary folders."""

    def check(self) -> None:
        if missing := [name for name in ("bash", "git", "tar") if not shutil.which(name)]:
            raise InputError(
                f"sandbox=local needs {' and '.join(missing)} on PATH. Install it, or use Docker."
            )

    def start(self, owner: str, tasks: list[Task]) -> None:
        if imaged := next((task for task in tasks if task.image or task.build), None):
            raise InputError(
                f"The task {imaged.id} runs in its own image, so it needs a Docker engine. "
                "Start one (or set DOCKER_HOST) and use sandbox=docker."
            )
        for environment in {task.environment for task in tasks if task.environment}:
            environment_folder.build(environment, self._empty)

    def place(self, mount: Mount) -> str:
        if not isinstance(mount.source, Kit) or not mount.source.files:
            raise InputError("An image or a Dockerfile needs a Docker engine. Use sandbox=docker.")
        path = locate(mount.source.files)
        return str(path if path.is_dir() else path.parent)

    @contextmanager
    def launch(self, task: Task, mounts: Sequence[Mount] = ()) -> Iterator[Sandbox]:
        with self._empty() as sandbox:
            if task.environment:
                root = environment_folder.build(task.environment, self._empty)
                environment_folder.enter(sandbox, root)
                sandbox.prelude = installing.prelude(task.environment.recipe, str(root), sandbox.workdir)
            sandbox.prelude += task.prelude
            yield sandbox

    @contextmanager
    def _empty(self) -> Iterator[Sandbox]:
        root = Path(tempfile.mkdtemp(prefix="tarebench-")).resolve()
        for name in ("workspace", "home", "tmp"):
            (root / name).mkdir()
        # Nothing is inherited but PATH, so that no command finds a key in its environment.
        environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)]),
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LANG": "C.UTF-8",
        }
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                ["bash"],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                cwd=root,
                env=environment,
                start_new_session=True,
            )
        shell = Shell(ours, framed=False, cleanup=f"rm -rf {shlex.quote(str(root))}")
        try:
            yield Sandbox(shell, str(root / "workspace"))
        finally:
            shell.close()
            process.wait()
            ours.close()
            shutil.rmtree(root, ignore_errors=True)
