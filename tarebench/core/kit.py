"""The settings of a program that is not ours: where its files come from, and how it is started."""

import hashlib
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictInt, StringConstraints

from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, file_sha256

MAX_FILES_BYTES = 1 << 30
_SHIPPED = "shipped:"


class Kit(Frozen):
    """Files that are carried into a container, read-only. An image gives its folder /kit."""

    image: str | None = None
    build: str | None = None
    """A folder with a Dockerfile, which gets the arguments BASE and VERSION."""
    files: str | None = None
    """A file or a folder on this machine."""
    version: str = ""

    @property
    def sources(self) -> list[str]:
        return [source for source in (self.image, self.build, self.files) if source]

    def kit(self) -> "Kit":
        return Kit(image=self.image, build=self.build, files=self.files, version=self.version)

    def check(self) -> None:
        if self.build and not locate(self.build).joinpath("Dockerfile").is_file():
            raise InputError(f"build: {locate(self.build)} holds no Dockerfile.")
        if self.files and not locate(self.files).exists():
            raise InputError(f"files: there is no {locate(self.files)}.")

    def versions(self) -> dict[str, str]:
        self.check()
        found = {f"kit:{self.image}": self.version} if self.image else {}
        for source in filter(None, (self.build, self.files)):
            # Named by content too, since two arms may each have a folder of one name.
            content = fingerprint(locate(source))
            found[f"kit:{locate(source).name}@{content[:8]}"] = f"{self.version} {content}".strip()
        return found


class Program(Kit):
    """A third-party program: its files, and the command that starts it."""

    command: str = Field(min_length=1)
    """Run by bash."""
    env: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_]\w*$")], str | StrictInt] = Field(
        default_factory=dict
    )

    def script(self, variables: Mapping[str, object]) -> str:
        return f"{exports({**variables, **self.env})}\n{self.command.strip()}"


def exports(variables: Mapping[str, object]) -> str:
    return "\n".join(f"export {name}={shlex.quote(str(value))}" for name, value in variables.items())


def locate(source: str) -> Path:
    """`shipped:NAME` is in tarebench's own agents/. Any other path starts from the working folder."""
    if source.startswith(_SHIPPED):
        return shipped("agents", source.removeprefix(_SHIPPED))
    return Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100, a link keeps its own name


def contents(path: Path) -> dict[str, Path]:
    """The files at `path`, by the names that they have in a kit."""
    found, size = {}, 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        name = file.relative_to(path if path.is_dir() else path.parent)
        if file.is_file() and not {"__pycache__", ".git"} & set(name.parts):
            found[name.as_posix()] = file
            if (size := size + file.stat().st_size) > MAX_FILES_BYTES:
                raise InputError(f"{path} holds over 1 GiB. Name a smaller folder, or an image.")
    return dict(sorted(found.items()))


def fingerprint(path: Path) -> str:
    whole = hashlib.sha256()
    for name, file in contents(path).items():
        whole.update(ascii((name, file.stat().st_mode & 0o100, file_sha256(file))).encode())
    return whole.hexdigest()[:16]
