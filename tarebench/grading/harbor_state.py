"""A container's files as a change: a line of JSON that lists what was removed, then a gzipped tar.

The engine does the reading and writing, so the image needs no tool for it and the agent cannot swap one.
"""

import io
import json
import posixpath
import re
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO

from docker import APIClient
from docker.errors import APIError

from tarebench.core.models import Stored
from tarebench.sandbox import Sandbox

_ADDED, _REMOVED = 1, 2
_GRADING = re.compile(r"/(tests|logs/verifier)(/|$)")
_NOT_WORK = re.compile(r"/(proc|sys|dev|logs/agent|tmp/\.tarebench\.[^/]*)(/|$)|/logs$")
_FOLDERS = ("/logs", "/logs/agent", "/logs/artifacts", "/logs/verifier", "/solution")
# Each read starts a process in the engine. Past this many, one pass over all the files is quicker.
_MOST_READS = 100

Member = tuple[tarfile.TarInfo, IO[bytes] | None]


class Header(Stored):
    removed: tuple[str, ...] = ()
    emptied: tuple[str, ...] = ()
    """Folders that the archive holds whole."""
    touches_tests: bool = False


class Files:
    """The files of one running sandbox."""

    def __init__(self, api: APIClient, sandbox: Sandbox) -> None:
        self._api = api
        self._sandbox = sandbox
        self._id = str(sandbox.container)

    def prepare(self, tests: Path | None = None) -> None:
        """Make the folders that Harbor's scripts expect, open to whichever user the image has."""
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w") as tar:
                for name in _FOLDERS:
                    folder = tarfile.TarInfo(name[1:])
                    folder.type, folder.mode = tarfile.DIRTYPE, 0o777
                    tar.addfile(folder)
                if tests:
                    tar.add(tests.resolve(), "tests", filter=_open_to_all)
            archive.seek(0)
            self._api.put_archive(self._id, "/", archive)

    def text(self, path: str) -> str | None:
        """The start of a regular file."""
        with self._archive(path) as members:
            _, content = next(members, (None, None))
            return content.read(1 << 16).decode(errors="replace") if content else None

    def changes(self, limit: int) -> bytes | None:
        """All that differs from the image. None if that is over `limit` bytes."""
        container = self._api.inspect_container(self._id)
        # The engine's diff does not look into an image's volumes.
        volumes = tuple(posixpath.normpath(path) for path in container["Config"].get("Volumes") or ())
        mounts = {mount["Destination"] for mount in container["Mounts"]}
        found = {change["Path"]: change["Kind"] for change in self._api.diff(self._id) or ()}
        changed = {path: kind for path, kind in found.items() if _is_work(path) and not _under(path, mounts)}
        parents = {posixpath.dirname(path) for path in found}
        if not volumes and not set(changed) - parents - set(_FOLDERS):
            return b""
        reads = {
            path: kind == _ADDED
            for path, kind in sorted(changed.items())
            if kind != _REMOVED and changed.get(posixpath.dirname(path)) != _ADDED
        }
        header = Header(
            removed=tuple(path for path, kind in changed.items() if kind == _REMOVED),
            emptied=volumes,
            touches_tests=any(_GRADING.match(path) for path in found if path not in _FOLDERS),
        )

        def members() -> Iterator[Member]:
            if len(reads) > _MOST_READS:
                yield from (one for one in self._read({"/": True}) if f"/{one[0].name}" in changed)
            else:
                yield from (one for one in self._read(reads) if not _under(f"/{one[0].name}", mounts))
            yield from self._read(dict.fromkeys(volumes, True))

        return _pack(header, members(), limit)

    def artifacts(self, excludes: dict[str, list[str]], limit: int) -> bytes | None:
        """The named paths whole, but for what their patterns exclude."""
        sources = dict(sorted(({"/logs/artifacts": []} | excludes).items()))

        def members() -> Iterator[Member]:
            for source, patterns in sources.items():
                for entry, content in self._read({source: True}):
                    if not _excluded(posixpath.relpath(f"/{entry.name}", source), patterns):
                        yield entry, content

        return _pack(Header(emptied=tuple(sources)), members(), limit)

    def apply(self, change: bytes) -> Header | None:
        """None if the change does not fit this container."""
        line, _, archive = change.partition(b"\n")
        header = Header.model_validate(json.loads(line))
        for paths, action in (
            (header.removed, 'rm -rf -- "$p"'),
            (header.emptied, '[ ! -d "$p" ] || rm -rf -- "$p"/* "$p"/.[!.]* "$p"/..?*'),
        ):
            listed = "".join(f"{path}\0" for path in paths).encode()
            if listed:
                self._sandbox.run(f"while IFS= read -rd '' p; do {action}; done", timeout=600, stdin=listed)
        try:
            self._api.put_archive(self._id, "/", archive)
        except APIError as error:
            if "no space left" in str(error):
                raise
            return None
        return header

    def _read(self, paths: dict[str, bool]) -> Iterator[Member]:
        """Each path, with all that is below it if its value is true, named from the root."""
        for path, whole in paths.items():
            parent = posixpath.dirname(path)
            with self._archive(path) as members:
                for entry, content in members:
                    entry.name = _from_root(parent, entry.name)
                    if entry.islnk():
                        entry.linkname = _from_root(parent, entry.linkname)
                    entry.pax_headers = {k: v for k, v in entry.pax_headers.items() if not k.endswith("path")}
                    if _is_work(f"/{entry.name}"):
                        yield entry, content
                    if not whole:
                        break

    @contextmanager
    def _archive(self, path: str) -> Iterator[Iterator[Member]]:
        # The SDK's get_archive cannot be closed early, and the engine locks the container until it is.
        url = f"{self._api.base_url}/v{self._api.api_version}/containers/{self._id}/archive"
        plain = {"Accept-Encoding": "identity"}
        with self._api.get(url, params={"path": path}, headers=plain, stream=True, timeout=600) as response:
            if response.status_code == 404 or (not response.ok and "not a directory" in response.text):
                self._api.inspect_container(self._id)  # Raises if it is the container that is missing.
                yield iter(())
                return
            response.raise_for_status()
            with tarfile.open(fileobj=response.raw, mode="r|") as tar:
                yield ((entry, tar.extractfile(entry) if entry.isreg() else None) for entry in tar)


def _pack(header: Header, members: Iterator[Member], limit: int) -> bytes | None:
    archive, names = io.BytesIO(), set()
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
        for entry, content in members:
            if tar.offset + entry.size > limit:
                return None
            tar.addfile(entry, content)
            names.add(f"/{entry.name}")
    if not header.removed and names <= set(_FOLDERS):
        return b""
    header = header.model_copy(update={"emptied": tuple(path for path in header.emptied if path in names)})
    return header.model_dump_json().encode() + b"\n" + archive.getvalue()


def _is_work(path: str) -> bool:
    return not (_GRADING.match(path) or _NOT_WORK.match(path))


def _under(path: str, folders: set[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


def _from_root(parent: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(parent, name)).lstrip("/")


def _excluded(path: str, patterns: list[str]) -> bool:
    """As tar's --exclude: a pattern may match any run of the path's parts."""
    parts = PurePosixPath(path).parts
    runs = ("/".join(parts[start:stop]) for stop in range(1, len(parts) + 1) for start in range(stop))
    return bool(patterns) and any(
        fnmatchcase(run, pattern.removeprefix("./")) for run in runs for pattern in patterns
    )


def _open_to_all(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname, entry.mode = 0, 0, "", "", 0o777
    return entry
