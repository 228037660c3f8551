"""What became of each commit that was judged, so that mining resumes and can say why it rejected one."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Self

from tarebench.core.errors import InputError
from tarebench.core.models import Stored
from tarebench.store.rows import Rows, write_whole

FOLDER = "_mining"
_FILE = "commits.jsonl"


class Reason(StrEnum):
    """Why a candidate was rejected once its tests were to be run. The finder has reasons of its own."""

    ENVIRONMENT = "no environment could be built"
    NO_CHANGE = "no test goes from failing to passing"
    FAILS = "its tests fail with the real fix"
    NO_TESTS = "no test ran"
    FLAKY = "its tests are flaky"
    SERVICE = "its tests need a service"
    SLOW = "its tests take too long"
    SANDBOX = "its sandbox broke"
    UNSOUND = "it fails `tasks check`"


class Rejected(Exception):
    """A candidate that makes no task."""

    def __init__(self, reason: str, detail: str = "", log: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail, self.log = reason, detail, log


class Entry(Stored):
    """A line of the journal."""

    commit: str
    date: str
    subject: str
    task: str | None = None
    reason: str | None = None
    detail: str = ""
    seconds: float = 0
    settings: str | None = None
    """A hash of the settings under which its tests were run. None if it was rejected with no run."""


class Journal:
    """The folder _mining/ of a suite. A commit's last line is the one that counts."""

    def __init__(self, suite: Path) -> None:
        self.folder = suite / FOLDER
        self._rows = Rows(self.folder / _FILE, Entry)
        self.entries = {entry.commit: entry for entry in self._rows}

    @classmethod
    @contextmanager
    def opened(cls, suite: Path) -> Iterator[Self]:
        """For one miner at a time. The system releases the lock however the process ends."""
        if suite.is_file():
            raise InputError(f"{suite} is a file. Name a new folder with --out.")
        ours = (suite / FOLDER).is_dir() or (suite / "_trees").is_dir()
        if not ours and (other := next(suite.glob("[!.]*"), None)):
            raise InputError(
                f"{suite} is no mined suite, and holds {other.name}. Name a new folder with --out."
            )
        (suite / FOLDER).mkdir(parents=True, exist_ok=True)
        with (suite / FOLDER / _FILE).open("ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another `tasks mine` is writing to {suite}. Wait for it.") from None
            yield cls(suite)

    def record(self, entry: Entry, log: str = "") -> None:
        if log:
            write_whole(self.log_of(entry.commit), log.encode(errors="replace"))
        else:
            self.log_of(entry.commit).unlink(missing_ok=True)
        if self.entries.get(entry.commit) != entry:
            self._rows.append(entry)
            self.entries[entry.commit] = entry

    def log_of(self, commit: str) -> Path:
        return self.folder / f"{commit[:10]}.log"
