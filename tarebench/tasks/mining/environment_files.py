"""The files of one commit, as the recipes read them."""

import json
import os
import posixpath
import subprocess
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.sandbox.installing import NoEnvironment
from tarebench.sandbox.trees import reading_variables


def _git(repository: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, capture_output=True, env=reading_variables())


def holds(repository: Path, tree: str) -> bool:
    return _git(repository, "cat-file", "-e", tree).returncode == 0


@dataclass(frozen=True)
class Files:
    """A commit's files, seen from one of its folders."""

    repository: Path
    commit: str
    tree: str
    blobs: dict[str, str]
    folder: str = "."

    @classmethod
    def of(cls, repository: Path, commit: str) -> "Files":
        found = _git(repository, "rev-parse", "--verify", "--end-of-options", f"{commit}^{{tree}}")
        if found.returncode:
            raise InputError(f"There is no commit {commit!r} in {repository}.")
        tree = found.stdout.decode().strip()
        listed = os.fsdecode(_git(repository, "ls-tree", "-rz", "--full-tree", tree).stdout)
        entries = (entry.split("\t", 1) for entry in listed.split("\0")[:-1])
        return cls(repository, commit, tree, {path: fields.split()[2] for fields, path in entries})

    def within(self, folder: str) -> "Files":
        return replace(self, folder=folder)

    def upwards(self) -> Iterator["Files"]:
        """This folder, and each above it."""
        yield self
        if self.folder != ".":
            yield from self.within(posixpath.dirname(self.folder) or ".").upwards()

    def blob(self, name: str) -> str | None:
        return self.blobs.get(posixpath.normpath(f"{self.folder}/{name}"))

    def has(self, *names: str) -> bool:
        return any(map(self.blob, names))

    def names(self) -> list[str]:
        prefix = "" if self.folder == "." else f"{self.folder}/"
        return [path.removeprefix(prefix) for path in self.blobs if path.startswith(prefix)]

    def text(self, name: str) -> str:
        """Empty if there is no such file."""
        blob = self.blob(name)
        content = _git(self.repository, "cat-file", "blob", blob).stdout if blob else b""
        return content.decode("utf-8-sig", errors="replace")

    def json(self, name: str) -> Json:
        return self._parsed(name, json.loads)

    def toml(self, name: str) -> Json:
        return self._parsed(name, tomllib.loads)

    def _parsed(self, name: str, parse: Callable[[str], Json]) -> Json:
        try:
            return dict(parse(text)) if (text := self.text(name)) else {}
        except (ValueError, TypeError) as error:
            raise NoEnvironment(f"its {name} cannot be read", str(error)) from None

    def last_tag(self) -> str:
        return os.fsdecode(_git(self.repository, "describe", "--tags", "--abbrev=0", self.commit).stdout)


@dataclass(frozen=True)
class Steps:
    """How one project's dependencies are installed."""

    base_image: str
    commands: list[str]
    """To run in the project's folder."""
    declared: object
    """As JSON, what decides which packages are installed. A release's new version number does not."""
