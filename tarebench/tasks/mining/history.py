"""Reading a repository's commits and their changes through git. Nothing is written or fetched."""

import os
import subprocess
from ast import literal_eval
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from tarebench.core.errors import InputError
from tarebench.sandbox.trees import Unreadable, reading_variables
from tarebench.tasks.mining.paths import FileKind, classify

Status = Literal["added", "changed", "removed"]

_STATUS: dict[bytes, Status] = {b"A": "added", b"D": "removed"}
_SETTINGS = (
    "core.quotePath=true",
    # A larger file is taken for binary, so it is never loaded.
    "core.bigFileThreshold=2m",
    # By default, git maps whole packs and keeps 96 MB of objects in each process.
    "core.packedGitLimit=32m",
    "core.packedGitWindowSize=4m",
    "core.deltaBaseCacheLimit=16m",
    "core.fsmonitor=false",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
)
_END = b"~end\n"
"""`git diff-tree --stdin` repeats a line that names no commit, and no line of its own starts like this."""


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    """From the repository's root, as `os.fsdecode` gives it."""
    kind: FileKind
    status: Status


class LogEntry(NamedTuple):
    commit: str
    parents: list[str]
    day: str
    message: str


class Repository:
    """A working copy, any folder in one, or a bare repository. Use it in `with`, from one thread."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._options = [word for setting in _SETTINGS for word in ("-c", setting)]
        self._readers: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        try:
            found = self._run("-C", str(path), "rev-parse", "--absolute-git-dir")
        except FileNotFoundError:
            raise InputError("Mining needs git, which is not installed.") from None
        if found.returncode:
            said = found.stderr.decode(errors="replace").strip()
            raise InputError(said if "safe.directory" in said else f"{path} is not a git repository.")
        self.git_dir = Path(os.fsdecode(found.stdout.removesuffix(b"\n")))
        self._options += ["-C", str(self.git_dir), "--git-dir=.", "--bare"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for options in list(self._readers):
            self._stop(options)

    def resolve(self, revision: str) -> str:
        found = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        if found.returncode or found.stdout.startswith(b"^"):
            lacking = "commits" if revision == "HEAD" else f"branch, tag or commit {revision!r}"
            raise InputError(f"{self.path} has no {lacking}.")
        return found.stdout.decode().strip()

    def log(self, commit: str) -> Iterator[LogEntry]:
        """`commit` and its ancestors, newest first, and none before its children."""
        with self._start("rev-list", "--date-order", "--format=%P%n%cs%n%w(0,1,1)%B", commit, "--") as git:
            assert git.stdout
            lines: list[str] = []
            for line in git.stdout:
                if line.startswith(b"commit ") and lines:
                    yield _entry(lines)
                    lines = []
                lines.append(line.decode(errors="replace"))
        if git.returncode:
            raise InputError(f"git cannot read the history of {self.path}. `git fsck` will say why.")
        yield _entry(lines)

    def ever_held(self, commit: str, pathspec: str) -> bool:
        return bool(self._run("rev-list", "-1", commit, "--", pathspec, f"{pathspec}/*").stdout)

    def message(self, commit: str) -> str:
        lines = self._ask(commit, "-s", "--always", "--root", "--format=%w(0,1,1)%B")
        return _unindented([line.decode(errors="replace") for line in lines])

    def files(self, commit: str, parent: str) -> tuple[ChangedFile, ...]:
        """A renamed file is one removed and one added."""
        files = []
        for line in self._ask(f"{commit} {parent}", "--raw", "--no-commit-id"):
            fields, _, quoted = line.removesuffix(b"\n").partition(b"\t")
            path = _unquoted(quoted)
            files.append(ChangedFile(path, classify(path), _STATUS.get(fields[-1:], "changed")))
        return tuple(files)

    def diff(self, commit: str, parent: str, context: int = 0) -> Iterator[tuple[str, bytes]]:
        """Each line of each hunk, with its file's path. Read it to the end before asking for another."""
        path, in_hunk = "", False
        for line in self._ask(f"{commit} {parent}", f"-U{context}", "--no-prefix", "--no-commit-id"):
            if line.startswith(b"diff --git "):
                twice = line.removeprefix(b"diff --git ")
                path, in_hunk = _unquoted(twice[: len(twice) // 2 - 1]), False
            elif in_hunk := in_hunk or line.startswith(b"@@"):
                yield path, line

    def grep(self, commit: str, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
        """The lines that hold any of `texts` at `commit`, each with its file's path."""
        if not texts:
            return
        patterns = [part for text in texts for part in ("-e", text)]
        options = ("-IF", "--threads=1", "--no-color", "--no-line-number", "--no-column")
        with self._start("grep", *options, "--null", *patterns, commit, "--") as git:
            assert git.stdout
            for found in git.stdout:
                path, _, line = found.removeprefix(f"{commit}:".encode()).partition(b"\0")
                yield os.fsdecode(path), line.decode(errors="replace")

    def _ask(self, question: str, *options: str) -> Iterator[bytes]:
        """One long-lived process answers for each set of options, since a start costs more than an answer."""
        if options not in self._readers:
            self._readers[options] = self._start("diff-tree", "--stdin", "-r", "--no-renames", *options)
        git = self._readers[options]
        assert git.stdin and git.stdout
        with suppress(BrokenPipeError):
            git.stdin.write(f"{question}\n".encode() + _END)
            git.stdin.flush()
        for line in git.stdout:
            if line == _END:
                return
            yield line
        self._stop(options)
        raise Unreadable(f"{self.path} lacks files of the commit {question[:10]}. Mine a full clone.")

    def _stop(self, options: tuple[str, ...]) -> None:
        with suppress(BrokenPipeError), self._readers.pop(options) as git:
            git.kill()

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", *self._options, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=reading_variables(),
            # Were Ctrl-C to end it, a sound commit would look unreadable.
            start_new_session=True,
        )

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", *self._options, *arguments], capture_output=True, env=reading_variables()
        )


def _entry(lines: list[str]) -> LogEntry:
    return LogEntry(lines[0].split()[1], lines[1].split(), lines[2].strip(), _unindented(lines[3:]))


def _unindented(lines: list[str]) -> str:
    return "\n".join(line.removeprefix(" ").rstrip() for line in lines).strip()


def _unquoted(path: bytes) -> str:
    """Git quotes an unusual path as C does, which is also how Python writes bytes."""
    return os.fsdecode(literal_eval("b" + path.decode()) if path.startswith(b'"') else path)
