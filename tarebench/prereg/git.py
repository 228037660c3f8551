"""What git says of a folder's files."""

import os
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Commit:
    id: str
    written: datetime
    """By its author's clock. Unlike the committer's date, it survives a rebase."""


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def of(cls, folder: Path) -> "Repository | None":
        """None outside a repository, or without git."""
        root = cls(folder)._git("rev-parse", "--show-toplevel")
        return cls(Path(root)) if root else None

    @property
    def shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository") == "true"

    @property
    def head(self) -> str:
        return self._git("rev-parse", "HEAD") or ""

    def added(self, path: Path) -> Commit | None:
        """The first commit that held the file."""
        lines = self._git("log", "--topo-order", "--format=%H %at", "--", str(path.resolve()))
        if not lines:
            return None
        name, seconds = lines.splitlines()[-1].split()
        return Commit(name, datetime.fromtimestamp(int(seconds), UTC))

    def holds(self, commit: str, path: Path) -> bool:
        """Whether the commit has the file as it is now."""
        name = path.resolve().relative_to(self.root).as_posix()
        then = self._git("rev-parse", "--verify", "--quiet", f"{commit}:{name}")
        return then is not None and then == self._git("hash-object", "--", name)

    def precedes(self, earlier: Commit, later: Commit) -> bool:
        return earlier != later and self._git("merge-base", "--is-ancestor", earlier.id, later.id) is not None

    def text(self, commit: str, path: Path) -> str:
        name = path.resolve().relative_to(self.root).as_posix()
        return self._git("cat-file", "blob", f"{commit}:{name}") or ""

    def removed(self, folder: Path) -> list[Path]:
        """The files that were once committed in the folder, and are gone."""
        return [path for path in self.ever(folder) if not path.exists()]

    def ever(self, folder: Path) -> list[Path]:
        """Every file that was once committed in the folder."""
        options = ("-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A")
        names = self._git("log", *options, "--", str(folder.resolve())) or ""
        paths = {self.root / name.strip() for name in names.split("\0") if name.strip()}
        return sorted(paths)

    def _git(self, *arguments: str) -> str | None:
        # Inside a git hook, these would point every command at the hook's repository.
        env = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")}
        command = ["git", "--literal-pathspecs", "-c", "log.showSignature=false", "-c", "log.follow=false"]
        try:
            done = subprocess.run([*command, *arguments], cwd=self.root, env=env, capture_output=True)
        except OSError:
            return None
        return os.fsdecode(done.stdout).strip() if done.returncode == 0 else None
