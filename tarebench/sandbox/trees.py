"""Git trees stored in packs, with no commits, so that they need neither a repository nor its history."""

import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tarebench.core.errors import InputError

# Files come out as they are stored, whatever a tree's own .gitattributes asks for.
_ATTRIBUTES = "* -export-ignore -export-subst -text -eol -ident -filter -working-tree-encoding !diff\n"
_SHA256_DIGITS = 64


def reading_variables() -> dict[str, str]:
    """For a git that reads the user's repository, so that a partial clone fetches nothing into itself.

    It lacks those that name another repository, as in a hook, or that change a diff.
    """
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG")}
    return kept | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "1"}


class Unreadable(InputError):
    """The repository lacks some of a commit's files, as a partial clone does."""


@dataclass(frozen=True)
class Trees:
    """A folder that holds pack/*.pack and their indexes. It is no repository, so it can be put in one."""

    folder: Path

    def add(self, repository: Path, revision: str) -> str:
        """Store what is not yet stored of a revision's tree, and return its id. `repository` is only read."""
        source, unreadable = ["-C", str(repository)], f"git could not read {revision} in {repository}"
        find = ["rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}"]
        tree = _git([*source, *find], unreadable).decode().strip()
        objects = _git([*source, "rev-list", "--objects", "--no-object-names", tree], unreadable)
        (self.folder / "pack").mkdir(parents=True, exist_ok=True)
        found = self._git(tree, "cat-file", "--batch-check", stdin=objects).splitlines()
        if missing := [line.split()[0] + b"\n" for line in found if line.endswith(b" missing")]:
            with tempfile.TemporaryFile() as pack:
                _git([*source, "pack-objects", "-q", "--stdout"], unreadable, b"".join(missing), pack)
                pack.seek(0)
                self._git(tree, "index-pack", "--stdin", stdin=pack)
        return tree

    def keep_only(self, trees: Iterable[str]) -> None:
        """Leave one pack, which holds these trees and no more. Nothing else may use the folder meanwhile."""
        old, name = list(self.folder.glob("pack/*")), None
        if wanted := sorted(set(trees)):
            objects = self._git(
                wanted[0], "rev-list", "--objects", "--stdin", stdin="\n".join(wanted).encode()
            )
            pack = ("pack-objects", "-q", "--delta-base-offset", str(self.folder.resolve() / "pack" / "pack"))
            name = f"pack-{self._git(wanted[0], *pack, stdin=objects).decode().strip()}"
        for path in old:
            if path.stem != name:
                path.unlink()

    def changes(self, old: str, new: str) -> dict[str, str]:
        """Each path that differs, with git's letter for how: A, D, M or T."""
        listed = self._git(old, "diff-tree", "-r", "-z", "--name-status", "--ignore-submodules", old, new)
        fields = os.fsdecode(listed).split("\0")
        return dict(zip(fields[1::2], fields[::2], strict=False))

    def files(self, tree: str) -> list[str]:
        return os.fsdecode(self._git(tree, "ls-tree", "-r", "-z", "--name-only", tree)).split("\0")[:-1]

    def patch(self, old: str, new: str, leave_out: Iterable[str] = ()) -> bytes:
        paths = [f":(exclude,literal){name}" for name in leave_out]
        return self._git(old, "diff-tree", "-p", "--binary", "--ignore-submodules", old, new, "--", *paths)

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's content, or None if the tree has no such file."""
        found = self._git(tree, "cat-file", "--batch", stdin=os.fsencode(f"{tree}:{path}\n"))
        header, _, content = found.partition(b"\n")
        return content[:-1] if header.split()[-2] == b"blob" else None

    @contextmanager
    def archive(self, tree: str, only: Sequence[str] | None = None) -> Iterator[IO[bytes]]:
        """A tar file of the tree, or of `only` these paths in it."""
        with tempfile.TemporaryFile() as tar:
            if only is None or only:
                paths = [f":(literal){name}" for name in only or ()]
                self._git(tree, "-c", "tar.umask=022", "archive", tree, "--", *paths, stdout=tar)
            else:
                tar.write(bytes(10240))
            yield tar

    def _git(
        self, tree: str, *arguments: str, stdin: bytes | IO[bytes] = b"", stdout: IO[bytes] | None = None
    ) -> bytes:
        """Run git in an empty repository whose objects are ours, with none of the user's settings."""
        with tempfile.TemporaryDirectory(prefix="tarebench-") as scratch:
            for name in ("refs", "info"):
                Path(scratch, name).mkdir()
            Path(scratch, "HEAD").write_text("ref: refs/heads/main\n")
            Path(scratch, "info", "attributes").write_text(_ATTRIBUTES)
            if len(tree) == _SHA256_DIGITS:
                settings = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
                Path(scratch, "config").write_text(settings)
            own = {"GIT_DIR": scratch, "GIT_OBJECT_DIRECTORY": str(self.folder.resolve())}
            own |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
            problem = f"The trees in {self.folder} are missing or damaged. Copy the suite's whole folder"
            return _git(["-c", "core.bare=true", *arguments], problem, stdin, stdout, own)


def _git(
    arguments: list[str],
    problem: str,
    stdin: bytes | IO[bytes] = b"",
    stdout: IO[bytes] | None = None,
    own: dict[str, str] | None = None,
) -> bytes:
    """`own` holds the variables for our own store. Without them, it reads the user's repository."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", *arguments],
            input=stdin if isinstance(stdin, bytes) else None,
            stdin=None if isinstance(stdin, bytes) else stdin,
            stdout=stdout or subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | own if own else reading_variables(),
        )
    except FileNotFoundError:
        raise InputError("A mined suite needs git on PATH. Install it.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-300:]
        raise (InputError if own else Unreadable)(f"{problem} ({said}).")
    return done.stdout or b""
