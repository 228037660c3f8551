"""The files of a prereg folder."""

from pathlib import Path

import yaml

from tarebench.core.errors import InputError
from tarebench.core.lock import Lock
from tarebench.core.models import read_yaml

_HEADER = "# Written by `tarebench register`. Never edit it: add an amendment with --amend REASON.\n"


def read(folder: Path, experiment: str) -> list[Lock]:
    """An experiment's lock and then its amendments, each intact and following from the one before."""
    paths = [*folder.glob(f"{experiment}.yaml"), *folder.glob(f"{experiment}.amendment-*.yaml")]
    locks = sorted(map(_read, paths), key=lambda lock: lock.amendment)
    for before, lock in zip([None, *locks], locks, strict=False):
        if lock.amends != (before.seal if before else None):
            raise InputError(f"{folder / lock.file} amends a lock that is missing or replaced. Restore it.")
    return locks


def experiments(folder: Path) -> list[str]:
    return sorted({path.stem.partition(".amendment-")[0] for path in folder.glob("*.yaml")})


def write(folder: Path, lock: Lock) -> Path:
    data = lock.sealed().model_dump(mode="json", exclude_defaults=True)
    text = yaml.safe_dump({"schema": lock.version} | data, sort_keys=False, allow_unicode=True, width=110)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / lock.file).open("x", encoding="utf-8") as file:
        file.write(_HEADER + text)
    return folder / lock.file


def _read(path: Path) -> Lock:
    lock = read_yaml(Lock, path)
    if lock != lock.sealed() or lock.file != path.name:
        raise InputError(
            f"{path} was edited after it was written: its seal does not match. Restore it, and record a "
            "change with: tarebench register --amend REASON"
        )
    return lock
