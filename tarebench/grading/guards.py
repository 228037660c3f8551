"""Applying a patch for grading, without the part of it that would decide how tests are run."""

import configparser
import glob
import json
import os
import re
import shlex
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from posixpath import basename

from tarebench.sandbox import Sandbox, changes

_TEST_FOLDER = re.compile(
    r"testing/|(.*?/)??(((unit|integration|functional|e2e)[_-]?)?[Tt]ests?|specs?|e2e|__tests__|testdata)/"
)
_PACKAGE_KEYS = ("name", "jest", "mocha", "vitest", "ava", "tap", "jasmine", "babel", "nyc", "c8", "config")


def _package(text: str) -> object:
    package = json.loads(text)
    scripts = {name: line for name, line in package.get("scripts", {}).items() if "test" in name}
    # A test script may call any other, as in `npm run build && jest`.
    called = {name: line for name, line in package.get("scripts", {}).items() if name in str(scripts)}
    return [package.get(key) for key in _PACKAGE_KEYS], scripts, called


def _pyproject(text: str) -> object:
    project = tomllib.loads(text)
    plugins = project.get("project", {}).get("entry-points", {}).get("pytest11")
    return [project.get("tool", {}).get(tool) for tool in ("pytest", "tox", "coverage")], plugins


def _setup(text: str) -> object:
    parser = configparser.RawConfigParser()
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser if re.search("pytest|tox|entry_points", name)}


# These hold the project's own settings as well, which a fix may have to change.
_SHARED: dict[str, Callable[[str], object]] = {
    "package.json": _package,
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup,
}


def _test_settings(path: str, content: bytes | None) -> object:
    """All that a shared file says about tests. One that cannot be read is equal only to itself."""
    name = basename(path)
    try:
        empty = "{}" if name == "package.json" else ""
        return _SHARED[name](empty if content is None else content.decode("utf-8-sig"))
    except (ValueError, TypeError, AttributeError, RecursionError, configparser.Error):
        return content


def matches(path: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(path, each) for pattern in patterns for each in changes.globs(pattern))


def support_folders(hidden: Iterable[str], fix: Sequence[str]) -> list[str]:
    """Patterns for the folders of tests, whose helpers decide what is asserted, unless the fix is there."""
    folders = {found[0] for path in hidden if (found := _TEST_FOLDER.match(path))}
    free = (folder for folder in sorted(folders) if not any(path.startswith(folder) for path in fix))
    return [f"/{glob.escape(folder)}*" for folder in free]


@dataclass(frozen=True)
class Guard:
    """Test configuration is as the reference leaves it, whatever a patch says."""

    configuration: Sequence[str]
    """Patterns of files."""
    protect: Sequence[str]
    """Patterns of files that stay as they are at the start."""
    fix: Sequence[str]
    """The files that the reference changes."""
    fixed: Callable[[str], bytes | None]
    """One of those as the reference leaves it, or None if it is deleted."""

    def apply(self, sandbox: Sandbox, patch: bytes) -> bool:
        whole = [pattern for pattern in self.configuration if pattern not in _SHARED]
        left_out = [*whole, *self.protect]
        shared = {
            path: _read(sandbox, path)
            for path in sorted({*_touched(sandbox, patch), *self.fix})
            if basename(path) in _SHARED and matches(path, self.configuration) and not matches(path, left_out)
        }
        if not changes.apply(sandbox, patch, leave_out=left_out):
            return False
        wanted = {
            path: self.fixed(path)
            for path in self.fix
            if matches(path, whole) and not matches(path, self.protect)
        }
        for path, before in shared.items():
            after = self.fixed(path) if path in self.fix else before
            settings = _test_settings(path, after)
            if _test_settings(path, _read(sandbox, path)) != settings:
                # The reference's file may hold the fix, so it is used only if the tests need it.
                wanted[path] = before if _test_settings(path, before) == settings else after
        return all(_write(sandbox, path, content) for path, content in wanted.items())


def changes_test_settings(path: str, before: bytes | None, after: bytes | None) -> bool:
    return basename(path) not in _SHARED or _test_settings(path, before) != _test_settings(path, after)


def _touched(sandbox: Sandbox, patch: bytes) -> list[str]:
    if not any(name.encode() in patch for name in _SHARED):
        return []
    listed = sandbox.run(f"{changes.GIT_APPLY} --numstat -z -", stdin=patch, cap=changes.MAX_PATCH_BYTES)
    return [line.split("\t", 2)[-1] for line in os.fsdecode(listed.output).split("\0") if line]


def _read(sandbox: Sandbox, path: str) -> bytes | None:
    result = sandbox.run(f"cat -- {shlex.quote(path)}", cap=changes.MAX_PATCH_BYTES)
    return result.output if result.status == 0 else None


def _write(sandbox: Sandbox, path: str, content: bytes | None) -> bool:
    target = shlex.quote(f"./{path}")
    write = "" if content is None else f' && mkdir -p "$(dirname {target})" && cat >{target}'
    return sandbox.run(f"rm -rf {target}{write}", stdin=content or b"").status == 0
