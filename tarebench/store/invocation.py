"""How a run was last started, and why it stopped. It names this machine's paths, and is never published."""

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Self

from tarebench.core.config import Config
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.models import Stored
from tarebench.core.privacy import BLANK, shareable_override, storable_override
from tarebench.store.rows import read, write_whole

FILE = "invocation.json"

_KEPT_ON_RESUME = ("limits", "repeats", "seed", "arms", "agent", "analysis", "reuse", "reuse_arms")


class Invocation(Stored):
    overrides: tuple[str, ...]
    """As they were typed, less any secret."""
    cwd: Path
    folder: Path
    conf_dir: Path | None = None
    suite_tasks: int | None = None
    """How many tasks the suite has without its `limit`."""
    largest_call_usd: float = 0.0
    """The worst case of one call, which a budget must leave room for."""
    ending: Ending | None = None
    """Why the run stopped early. None if it finished, is running, or was killed."""
    detail: str = ""

    @classmethod
    def of(cls, config: Config, earlier: "Invocation | None" = None) -> Self:
        typed = config.overrides or (f"+experiment={config.name}",)
        return cls(
            overrides=tuple(resumed(earlier.overrides if earlier else (), map(storable_override, typed))),
            cwd=Path.cwd(),
            folder=config.folder.resolve(),
            conf_dir=next(iter(config.conf_dirs), None),
            suite_tasks=earlier.suite_tasks if earlier else None,
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """It only serves advice, so one that is missing or damaged keeps no run from opening."""
        with suppress(OSError, InputError):
            return read(cls, folder / FILE)
        return None

    @classmethod
    def recorded(cls, folder: Path, rerun: str) -> Self | None:
        """Or else what the manifest's `rerun` tells of it. None for a published result."""
        if (folder / "publication.json").exists():
            return None
        if (found := cls.read(folder)) or not rerun.startswith("tarebench run "):
            return found
        return cls(overrides=tuple(shlex.split(rerun)[2:]), cwd=Path.cwd(), folder=folder.resolve())

    def save(self, **changes: object) -> None:
        write_whole(self.folder / FILE, self.model_copy(update=changes).model_dump_json(indent=1).encode())

    def value(self, key: str) -> str | None:
        return next((w.partition("=")[2] for w in reversed(self.overrides) if _key(w) == key), None)

    def command(self, folder: Path, *changes: str, shared: bool) -> str:
        """The command that runs this in `folder`, with the overrides in `changes` in place of its own.

        A `shared` one is for a page or a comment. It works from the folder in which the run was started, and
        has dots for what may be private. The other works from here.
        """
        left_out = {"out", "retry_dropped", *map(_key, changes)}
        words = []
        for word in (word for word in self.overrides if _key(word) not in left_out):
            key, _, value = word.partition("=")
            if _key(word) in ("suite.path", "reuse") and value not in ("null", BLANK):
                path = self.cwd / Path(value.strip("'\"")).expanduser()
                words.append(f"{key}={self._named(path, shared)}")
            else:
                words.append(shareable_override(word) if shared else word)
        words += [*changes, f"out={self._named(folder.resolve(), shared)}"]
        if self.conf_dir and self.conf_dir != (self.cwd if shared else Path.cwd()) / "conf":
            words += ["--config-dir", self._named(self.conf_dir, shared)]
        return shlex.join(["tarebench", "run", *words])

    def _named(self, path: Path, shared: bool) -> str:
        path, home = Path(os.path.normpath(path)), Path.home()
        if not shared:
            return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        # From above the home folder, a relative path would hold the user's name.
        if path.is_relative_to(self.cwd) and self.cwd not in home.parents:
            return str(path.relative_to(self.cwd))
        return f"~/{path.relative_to(home)}" if path.is_relative_to(home) and home.name else BLANK


def resumed(earlier: Iterable[str], now: Iterable[str]) -> list[str]:
    """The overrides of a resume, with those of the earlier command that a resume keeps unasked."""
    words = list(now)
    stated = set(map(_key, words))
    return words + [w for w in earlier if _key(w) not in stated and _key(w).split(".")[0] in _KEPT_ON_RESUME]


def has_blanks(command: str) -> bool:
    """Whether the user must fill in a value that was withheld."""
    return bool(re.search(rf"[= ]{re.escape(BLANK)}(?:['\s]|$)", command))


def _key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")
