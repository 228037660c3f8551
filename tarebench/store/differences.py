"""How settings differ from those that a run began with, or that a lock fixed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Json

_LISTED = 12


def differences(was: object, now: object, path: str = "") -> Iterator[str]:
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        was, now = dict(enumerate(was)), dict(enumerate(now))
    if isinstance(was, dict) and isinstance(now, dict):
        for key in {**was, **now}:
            yield from differences(was.get(key), now.get(key), f"{path}.{key}")
    elif was != now:
        yield f"{path.removeprefix('.').removeprefix('experiment.')}: was {was!r:.80}, now {now!r:.80}"


def listed(lines: Iterable[str]) -> str:
    found = list(lines)
    more = [f"and {len(found) - _LISTED} more"] if len(found) > _LISTED else []
    return "".join(f"\n  {line}" for line in [*found[:_LISTED], *more])


def refuse_changes(folder: Path, was: Json, now: Json, *, advice: str = "") -> None:
    if changed := list(differences(was, now)):
        raise InputError(
            f"{folder} holds a run with other settings, and one run cannot mix the two:{listed(changed)}\n"
            f"Restore them to resume it, or start a new run with out=DIR.{advice}"
        )
