"""Finding recorded runs under files and folders. A file's content, not its name, says what it is."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from tarebench.core.errors import InputError
from tarebench.core.json_size import TooManyValuesError, check_values
from tarebench.importers.trajectories import atif, chat, claude_code, mini_swe_agent, own
from tarebench.importers.trajectories.base import MALFORMED, RecordedReply, Skipped, Trajectory, describe
from tarebench.importers.trajectories.lines import BOM
from tarebench.importers.trajectories.threads import FirstFormat, Thread
from tarebench.traces import is_trace, read_trace

MAX_FILE_BYTES = 256 << 20
"""For a file that is one JSON document. The parser also refuses nesting deeper than 200."""
_SUFFIXES = (".json", ".jsonl", ".traj")
# For each format that states its version: the key, how its value starts, and the reader.
_VERSIONED = (("schema_version", "ATIF", atif), ("trajectory_format", "mini-swe-agent", mini_swe_agent))


class UnreadableError(InputError):
    """A file that cannot be read. The message can follow its name."""


class UnknownVersionError(UnreadableError):
    """A file in a version of its format that is not read."""


def read_trajectories(paths: Iterable[Path], skipped: Skipped | None = None) -> Iterator[Trajectory]:
    """Every run under `paths`, one file at a time. What is passed over is counted in `skipped`."""
    skipped = Skipped() if skipped is None else skipped
    seen: set[Path] = set()
    first = FirstFormat()
    for path in paths:
        files = _recordings(path)
        found = any(file.resolve() in seen for file in files)
        for file in files:
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            try:
                for trajectory in _read(file, skipped):
                    found = True
                    seen |= _transcript_of(file.resolve())
                    if all(map(first.holds, trajectory.replies.values())):
                        yield trajectory
                    else:
                        skipped["runs already read in another format"] += 1
            except (InputError, OSError) as error:
                pass_over(file, error, skipped, named=file == path)
        if not found:
            raise InputError(
                f"{path} holds no recorded run of τ-bench, SWE-agent, mini-swe-agent, Harbor (ATIF), "
                "Claude Code or tarebench." + (f" Skipped: {describe(skipped)}." if skipped else "")
            )


def read_replies(file: Path, skipped: Skipped) -> Iterator[RecordedReply]:
    """The calls in a log that records their usage, and nothing for any other file."""
    if claude_code.is_transcript(file):
        yield from claude_code.replies(file, skipped)
    elif file.suffix.lower() != ".jsonl":
        for thread in _threads(file, _parsed(file), skipped) or []:
            yield from thread.replies


def pass_over(file: Path, error: InputError | OSError, skipped: Skipped, *, named: bool) -> None:
    """A file that the user named is refused. One that was found in a folder is counted."""
    if named:
        raise InputError(f"{file}: {getattr(error, 'strerror', error)}.") from None
    skipped[
        "files of an unknown version" if isinstance(error, UnknownVersionError) else "unreadable files"
    ] += 1


def _recordings(path: Path) -> list[Path]:
    """The files to read, with a run's traces before its transcripts."""
    folders = [folder for name in ("traces", "transcripts") if (folder := path / name).is_dir()]
    places = folders if folders and (path / "calls.jsonl").is_file() else [path]
    return [file for place in places for file in find(place)]


def _transcript_of(file: Path) -> set[Path]:
    """If `file` is a run's trace, the transcript that it takes the place of."""
    if not file.match("traces/*/*.jsonl"):
        return set()
    return {file.parents[2] / "transcripts" / file.parent.name / f"{file.stem}.json"}


def find(path: Path) -> list[Path]:
    if path.is_dir():
        files = (f for f in path.rglob("*") if f.suffix.lower() in _SUFFIXES and f.is_file())
        # Claude Code's sessions come before their subagents.
        return sorted(
            (file for file in files if not file.name.endswith(".meta.json")),
            key=lambda file: (file.name.startswith("agent-"), file),
        )
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}.")
    return [path]


def _read(file: Path, skipped: Skipped) -> Iterator[Trajectory]:
    if is_trace(file):
        yield from own.traced(f"{file.parent.name}/{file.stem}", read_trace(file), skipped)
    elif claude_code.is_transcript(file):
        yield from claude_code.trajectories(file, skipped)
    elif file.suffix.lower() == ".jsonl":
        skipped["files of another kind"] += 1
    else:
        yield from _document(file, skipped)


def _parsed(file: Path) -> Any:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise UnreadableError(f"it is over the limit of {MAX_FILE_BYTES >> 20} MiB for one JSON file")
    try:
        text = file.read_bytes().removeprefix(BOM)
        check_values(text)
        return from_json(text, allow_inf_nan=False)
    except TooManyValuesError as error:
        raise UnreadableError(f"it is {error}") from None
    except ValueError as error:
        raise UnreadableError(f"it is not JSON nested at most 200 deep: {error}") from None


def _threads(file: Path, data: Any, skipped: Skipped) -> list[Thread] | None:
    for key, start, reader in _VERSIONED:
        if isinstance(data, dict) and (version := str(data.get(key))).startswith(start):
            if version not in reader.VERSIONS:
                known = f"{reader.VERSIONS[0]} to {reader.VERSIONS[-1]}"
                raise UnknownVersionError(
                    f"it is in the format {version[:40]!r}, and tarebench reads {known}"
                )
            try:
                return list(reader.threads(file, data))
            except MALFORMED:
                skipped["malformed runs"] += 1
                return []
    return None


def _document(file: Path, skipped: Skipped) -> Iterator[Trajectory]:
    data = _parsed(file)
    if (threads := _threads(file, data, skipped)) is not None:
        for thread in threads:
            yield from thread.trajectory()
    elif isinstance(data, list) and any(isinstance(run, dict) and "traj" in run for run in data):
        yield from chat.tau_bench(file.stem, data, skipped)
    elif isinstance(data, dict) and "history" in data:
        yield from chat.swe_agent(file.stem, data, skipped)
    elif isinstance(data, dict) and data.get("schema") == 1 and isinstance(data.get("threads"), list):
        yield from own.threads(f"{file.parent.name}/{file.stem}", data["threads"], skipped)
    else:
        skipped["files of another kind"] += 1
