"""The site's folder. It may hold other files, which are never replaced or deleted."""

import hashlib
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Stored, file_sha256
from tarebench.store.rows import read, write_whole

RECORD = ".tarebench-site.json"


class SiteFiles(Stored):
    files: dict[str, str]
    """The SHA-256 of each, so that one which was edited since counts as the user's."""


def _hash(content: bytes | Path) -> str:
    return hashlib.sha256(content).hexdigest() if isinstance(content, bytes) else file_sha256(content)


def write(out: Path, files: Mapping[str, bytes | Path]) -> None:
    """Make `out` hold `files`, each some bytes or a file to copy, in place of those of the last build."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a folder with --out DIR.")
    record, wanted = out / RECORD, {name: _hash(content) for name, content in files.items()}
    before = read(SiteFiles, record).files if record.exists() else {}

    def is_ours(name: str) -> bool:
        path = out / name
        inside = path.resolve().is_relative_to(out.resolve())
        return inside and path.is_file() and _hash(path) in (before.get(name), wanted.get(name))

    for name in files:
        if ((out / name).exists() or (out / name).is_symlink()) and not is_ours(name):
            raise InputError(
                f"{out / name} was not written by `tarebench site`, or was edited since. "
                "Move it, or choose another folder with --out DIR."
            )
    for name in filter(is_ours, before.keys() - files.keys()):
        (out / name).unlink()
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (out / parent).rmdir()
    for name, content in files.items():
        if isinstance(content, bytes):
            write_whole(out / name, content)
        else:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(content, out / name)
    write_whole(record, SiteFiles(files=wanted).model_dump_json(indent=1).encode())
