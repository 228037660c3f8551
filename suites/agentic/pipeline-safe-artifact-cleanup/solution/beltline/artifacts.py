"""Files that builds leave behind."""

import re
import shutil
from pathlib import Path

from .errors import StoreError

BUILD = re.compile(r"[1-9][0-9]*")
PIN = ".pinned"


class Store:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    def save(self, build, name, data):
        folder, path = self._unpinned(build), self._file(build, name)
        if path.is_relative_to(folder / PIN):
            raise StoreError(f"{PIN} is reserved")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def read(self, build, name):
        return self._file(build, name).read_bytes()

    def pin(self, build):
        self._require(build)
        self._file(build, PIN).touch()

    def delete(self, build):
        self._require(build)
        shutil.rmtree(self._unpinned(build))

    def prune(self, keep, dry_run=False):
        """Delete old builds, and return their names."""
        if type(keep) is not int or keep < 0:
            raise StoreError("keep must be zero or more")
        builds = sorted(
            (
                path.name
                for path in self.root.iterdir()
                if BUILD.fullmatch(path.name)
                and path.is_dir()
                and not path.is_symlink()
                and not (path / PIN).exists()
            ),
            key=int,
        )
        names = builds[: max(0, len(builds) - keep)]
        if not dry_run:
            for name in names:
                self.delete(name)
        return names

    def _folder(self, build):
        if (
            type(build) not in (int, str)
            or not BUILD.fullmatch(str(build))
            or (self.root / str(build)).is_symlink()
        ):
            raise StoreError(f"not a build: {build!r}")
        return self.root / str(build)

    def _require(self, build):
        if not self._folder(build).is_dir():
            raise StoreError(f"no build {build}")

    def _unpinned(self, build):
        folder = self._folder(build)
        if (folder / PIN).exists():
            raise StoreError(f"build {build} is a release")
        return folder

    def _file(self, build, name):
        folder = self._folder(build)
        path = (folder / name).resolve()
        if Path(name).is_absolute() or ".." in Path(name).parts or folder not in path.parents:
            raise StoreError(f"not a name inside the build: {name!r}")
        return path
