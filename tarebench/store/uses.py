"""The runs that have used one another's trials. It names this machine's paths, and is never published."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.models import Stored
from tarebench.store.folder import Run
from tarebench.store.rows import Rows

FILE = "uses.jsonl"


class Use(Stored):
    run_id: str
    folder: Path
    at: datetime
    took: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """For each arm, the runs that made the trials which this one took."""


def record_use(run: Run, run_id: str, source: Run, took: Mapping[str, set[str]]) -> dict[str, int]:
    """Log that `run` takes trials from `source`. Gives each arm's uses, with this one and the first.

    Every related folder that is still in place gets the whole log, so a chain of reuses shares one count.
    """
    first = Use(run_id=source.manifest.run_id, folder=source.path.resolve(), at=source.manifest.created_at)
    known = {first.run_id: first} | _read(source.path)
    others = [use.folder for use in known.values() if _in_place(use) and use.folder != first.folder]
    for folder in others:
        known = _read(folder) | known
    # The source may have been moved.
    known[first.run_id] = known[first.run_id].model_copy(update={"folder": first.folder})
    known[run_id] = Use(
        run_id=run_id,
        folder=run.path.resolve(),
        at=datetime.now(UTC),
        took={arm: tuple(sorted(makers)) for arm, makers in took.items()},
    )
    try:
        _extend(source.path, known)
    except OSError as error:
        raise InputError(
            f"reuse: each use of {source.path} is counted in its {FILE}, which cannot be written: "
            f"{error.strerror}. Make it writable, or reuse a copy."
        ) from None
    for folder in others:
        with suppress(OSError):
            _extend(folder, known)
    _extend(run.path, known)
    return {
        arm: 1 + sum(not makers.isdisjoint(use.took.get(arm, ())) for use in known.values())
        for arm, makers in took.items()
    }


def _read(folder: Path) -> dict[str, Use]:
    return {use.run_id: use for use in Rows(folder / FILE, Use)}


def _in_place(use: Use) -> bool:
    """A folder may have been removed, or filled with another run."""
    with suppress(OSError, InputError):
        return Run(use.folder).manifest.run_id == use.run_id
    return False


def _extend(folder: Path, known: Mapping[str, Use]) -> None:
    had, rows = _read(folder), Rows(folder / FILE, Use)
    for run_id, use in known.items():
        if had.get(run_id) != use:
            rows.append(use)
