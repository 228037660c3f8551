"""The layout of a run's folder."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.records import Call, Manifest, Outcome
from tarebench.store.rows import R, Rows, read, write_whole
from tarebench.traces import append_private

_PRIVATE = ("transcripts", "patches", "grades")
"""Like traces, the files in these folders hold the user's code, so only their owner may read them."""


class Run:
    """A run's folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.call_rows = Rows(path / "calls.jsonl", Call)
        self.outcomes = Rows(path / "trials.jsonl", Outcome)

    @property
    def exists(self) -> bool:
        return (self.path / "manifest.json").is_file()

    @property
    def started(self) -> bool:
        """Whether it holds a row. Until then nothing is spent, and its settings may still change."""
        return self.call_rows.path.exists() or self.outcomes.path.exists()

    @cached_property
    def manifest(self) -> Manifest:
        if not self.exists:
            raise InputError(f"{self.path} is not a run's folder: it has no manifest.json.")
        return self.read_manifest(Manifest)

    def read_manifest(self, model: type[R]) -> R:
        """For a study whose manifest has a shape of its own."""
        return read(model, self.path / "manifest.json")

    def earlier(self, model: type[R]) -> R | None:
        """The manifest of the work in the folder, if there is any. Work of another kind is refused."""
        if not (self.exists or any(self.path.glob("*.jsonl")) or (self.path / "summary.json").exists()):
            return None
        try:
            return self.read_manifest(model)
        except (FileNotFoundError, InputError):
            raise InputError(f"{self.path} holds other work. Choose another folder with out=DIR.") from None

    def save(self, manifest: Manifest) -> None:
        self.write("manifest.json", manifest.model_dump_json(indent=1).encode() + b"\n")
        self.manifest = manifest

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other drivers out. The system releases the lock however the process ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        folder = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"Another run is using {self.path}. Wait for it, or choose out=DIR."
                ) from None
            yield
        finally:
            os.close(folder)

    def calls(self) -> Iterator[Call]:
        """Each call once: as it ended, or as it was sent if its end was never logged."""
        open_calls: dict[str, Call] = {}
        for call in self.call_rows:
            if call.state == "sent":
                open_calls[call.id] = call
            else:
                open_calls.pop(call.id, None)
                yield call
        yield from open_calls.values()

    def record(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        if not outcome.ending.is_fault:
            self._ungraded(outcome.trial).unlink(missing_ok=True)

    def keep_ungraded(self, outcome: Outcome, patch: bytes) -> None:
        """Save an agent's finished work, so that a fault or a kill from here on costs no money."""
        saved = self.path / self.artifact("patches", outcome.trial, outcome.attempt, "diff")
        write_whole(saved, patch, private=True)
        # After a power cut, an outcome that had outlived its calls would look cheap.
        for path in filter(Path.exists, (self.call_rows.path, saved)):
            with path.open("rb") as file:
                os.fsync(file.fileno())
        write_whole(self._ungraded(outcome.trial), outcome.model_dump_json().encode(), private=True)

    def ungraded(self, trial: Trial) -> Outcome | None:
        path = self._ungraded(trial)
        return read(Outcome, path) if path.exists() else None

    def patch(self, outcome: Outcome) -> bytes:
        return (self.path / self.artifact("patches", outcome.trial, outcome.attempt, "diff")).read_bytes()

    def _ungraded(self, trial: Trial) -> Path:
        return self.path / self.artifact("patches", trial, "ungraded", "json")

    def read(self, name: str | Path) -> bytes:
        return (self.path / name).read_bytes()

    def write(self, name: str | Path, data: bytes) -> None:
        write_whole(self.path / name, data, private=Path(name).parts[0] in _PRIVATE)

    def write_json(self, name: str | Path, data: Json) -> None:
        self.write(name, json.dumps(data, indent=1, allow_nan=False).encode() + b"\n")

    def append_trace(self, trial: Trial, attempt: int, lines: bytes) -> None:
        append_private(_trace_path(self.path, trial, attempt), lines)

    @staticmethod
    def artifact(folder: str, trial: Trial, attempt: int | str, suffix: str) -> Path:
        """The path of a trace, transcript, patch or grader's log, none of which is ever published."""
        return Path(folder, trial.arm, f"{quote(trial.task, safe='')}.{trial.repeat}.{attempt}.{suffix}")


@lru_cache(maxsize=1024)
def _trace_path(folder: Path, trial: Trial, attempt: int) -> Path:
    """Cached, since building the path takes longer than the write."""
    return folder / Run.artifact("traces", trial, attempt, "jsonl")
