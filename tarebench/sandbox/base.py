"""A task's workspace, and the part that opens one."""

import re
import secrets
import shlex
import tarfile
import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from pydantic import PrivateAttr

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.kinds import Kind
from tarebench.core.kit import Kit
from tarebench.core.task import Task, Tree
from tarebench.sandbox.releases import HIDE_LATER_RELEASES
from tarebench.sandbox.shell import Input, Result, Shell
from tarebench.sandbox.streams import Stream
from tarebench.sandbox.trees import Trees

_IN_MEMORY_BYTES = 4 << 20
_NO_SPACE = b"No space left on device"
_FREE_KIB = re.compile(r" [1-9]\d* +\d+ +(\d+) +\d+% ")


@dataclass(frozen=True)
class Mount:
    """Files that a sandbox sees at `target`."""

    target: str
    source: Kit | Path
    """A Path is a folder of the engine's host, which may not be this machine. We mount only kits."""
    writable: bool = False


class Sandbox:
    """A workspace. Each command starts there in a fresh shell, and what it leaves running is killed."""

    def __init__(
        self,
        shell: Shell,
        workdir: str,
        prelude: str = "",
        image: str | None = None,
        container: str | None = None,
        attach: Callable[[str], Stream] | None = None,
    ) -> None:
        self.shell = shell
        self.workdir = workdir
        self.prelude = prelude
        self.image = image
        self.container = container
        self._attach = attach

    def attach(self, program: str) -> Stream:
        """Start `program` beside the shell, with a stream of its own."""
        from tarebench.sandbox.polling import polled  # It is built on this class.

        return self._attach(program) if self._attach else polled(self, program)

    def run(self, command: str, *, timeout: float = 120, cap: int = 100_000, stdin: Input = b"") -> Result:
        workdir = shlex.quote(self.workdir)
        enter = f"[ -d {workdir} ] || mkdir -p {workdir}; cd {workdir} || exit"
        script = f"workspace={workdir}\n{self.prelude}\n{enter}; eval {shlex.quote(command)}"
        result = self.shell.run(script, timeout=timeout, cap=cap, stdin=stdin)
        if _NO_SPACE in result.output:
            self.check_disk()
        return result

    def check_disk(self) -> None:
        """Stop the run if the disk is full. Writes fail then, and every arm would be scored as failing."""
        said = self.shell.run(
            f'df -Pk {shlex.quote(self.workdir)} "$TAREBENCH_STATE"', timeout=60, cap=10_000
        )
        if _NO_SPACE in said.output or any(int(free) < 1024 for free in _FREE_KIB.findall(said.text)):
            raise Fault(Ending.INTERRUPTED, "the disk under the sandboxes is full. Free some space")

    def must(self, command: str, *, stdin: bytes = b"") -> Result:
        """Run a step of our own, whose failure is the machine's and not the agent's."""
        result = self.run(command, timeout=600, stdin=stdin)
        if result.status != 0:
            raise Fault(Ending.ENGINE_FAULT, f"preparing the sandbox failed: {result.text[-500:].strip()}")
        return result

    def put(self, folders: Iterable[Path]) -> bool:
        """Lay the contents of `folders` over the workspace, in order. False if something is in the way."""
        with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as archive:
            with tarfile.open(fileobj=archive, mode="w", format=tarfile.GNU_FORMAT) as tar:

                def plain(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
                    # Otherwise it keeps a record of every file that it has written.
                    tar.getmembers().clear()
                    return _plain(entry)

                for entry in (entry for folder in folders for entry in sorted(folder.iterdir())):
                    tar.add(entry, entry.name, filter=plain)
            return self._unpack(archive)

    def put_tree(self, tree: Tree, only: Sequence[str] | None = None) -> bool:
        """Lay a tree's files, or `only` those, over the workspace. False if something is in the way."""
        with Trees(tree.store).archive(tree.id, only) as archive:
            return self._unpack(archive)

    def _unpack(self, archive: Input) -> bool:
        return self.run("tar -xmf - --no-same-owner", timeout=600, stdin=archive).status == 0


def _plain(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Leave out byte code, and make files writable even if the task's folder is not."""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return None if Path(entry.name).name == "__pycache__" else entry


class Sandboxes(Kind):
    """The part that opens sandboxes, from several threads at once."""

    isolates: ClassVar[bool] = False
    """Whether a sandbox is a container, with a loopback of its own and every kind of mount."""
    _owner: str = PrivateAttr(default_factory=lambda: f"unnamed-{secrets.token_hex(6)}")
    """Closing removes whatever has this owner, so no two share one unless `start` says so."""
    _open: set[Sandbox] = PrivateAttr(default_factory=set)

    @abstractmethod
    def launch(self, task: Task, mounts: Sequence[Mount] = ()) -> AbstractContextManager[Sandbox]:
        """A sandbox of the task's image, which is gone when the context ends."""

    def present_image(self, task: Task) -> str | None:
        """After `start`: the id of the task's image, if that is known without a pull or a build."""
        return None

    def kit_image(self, kit: Kit) -> str:
        """The id of the image that holds `kit`, which is built or pulled if need be."""
        raise InputError("An image or a Dockerfile needs a Docker engine. Use sandbox=docker.")

    def mounted_image(self, kit: Kit, task: Task) -> str:
        """Like `kit_image`, for the architecture of the image that `task` runs in."""
        return self.kit_image(kit)

    def place(self, mount: Mount) -> str:
        """Where a command finds `mount`."""
        return mount.target

    def start(self, owner: str, tasks: list[Task]) -> None:
        """Get ready for the run `owner` before any spend, or raise an InputError that names the fix."""
        self._owner = owner

    @contextmanager
    def open(self, task: Task, mounts: Sequence[Mount] = ()) -> Iterator[Sandbox]:
        with self.launch(task, mounts) as sandbox:
            self._open.add(sandbox)
            try:
                if (task.tree and not sandbox.put_tree(task.tree)) or (
                    task.layers and not sandbox.put(task.layers)
                ):
                    raise Fault(Ending.ENGINE_FAULT, f"the files of {task.id} could not be unpacked with tar")
                if task.environment:
                    sandbox.must(HIDE_LATER_RELEASES)
                yield sandbox
            finally:
                self._open.discard(sandbox)

    def close(self) -> None:
        """End every sandbox that is still open. Its running command raises a Fault."""
        for sandbox in list(self._open):
            sandbox.shell.close()
