"""Finding the commits and merged pull requests that could become tasks."""

import hashlib
import posixpath
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tarebench.core.errors import InputError
from tarebench.core.text import count
from tarebench.sandbox.trees import Unreadable
from tarebench.tasks.mining import messages
from tarebench.tasks.mining.graph import Graph, Node
from tarebench.tasks.mining.history import ChangedFile, Repository
from tarebench.tasks.mining.paths import FileKind, is_source

_MESSAGES_OF_A_MERGE = 10


class Reason(StrEnum):
    REVERT = "a revert"
    REVERTED = "reverted later"
    REPEATED = "the same fix twice"
    MERGED = "part of a merged pull request"
    SEVERAL = "a merge of several changes"
    MASS_EDIT = "a mass edit"
    UNREADABLE = "missing from this clone"


class Rejection(NamedTuple):
    reason: Reason
    detail: str = ""


@dataclass(frozen=True)
class Candidate:
    """A change to both code and tests. For a merge, it is all that the merge added to its first parent."""

    commit: str
    parent: str
    day: date
    message: str
    """Without trailers. That of a merge is followed by those of its commits."""
    pull_request: int | None
    files: tuple[ChangedFile, ...]
    rejection: Rejection | None = None

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    def paths(self, *kinds: FileKind, removed: bool = False) -> list[str]:
        """The files of these kinds that it adds or changes, or else those that it removes."""
        return [f.path for f in self.files if f.kind in kinds and (f.status == "removed") == removed]


@dataclass(frozen=True)
class Search:
    revision: str = "HEAD"
    limit: int | None = None
    """The search ends after this many candidates that it did not reject."""
    since: date | None = None
    until: date | None = None
    """Both days are included. A commit's day is its committer's."""
    paths: Sequence[str] = ()
    """Folders, files or globs. A candidate changes code in one of them."""
    max_files: int = 20
    max_lines: int = 1000
    """A change to more files of code, or more lines of code, is a mass edit."""


def find_candidates(
    repository: Repository, search: Search, known: Collection[str] = ()
) -> Iterator[Candidate]:
    """Candidates, newest first, with those that are rejected. Diffs are read only as they are needed.

    `known` is the commits that a suite holds already. They are passed over, and a repeat of one is rejected.
    A bad search raises InputError at once.
    """
    if search.since and search.until and search.since > search.until:
        raise InputError(f"No day is both on or after {search.since} and on or before {search.until}.")
    return _Finder(repository, search, frozenset(known)).candidates()


def read_candidates(repository: Repository, revision: str, commits: Sequence[str]) -> Iterator[Candidate]:
    """Those of `commits` that lead to `revision`, in the order given. None is rejected."""
    return _Finder(repository, Search(revision), frozenset()).read(commits)


class _Lines(NamedTuple):
    """A change's lines of code: how many, and hashes that ignore their place and spacing."""

    changed: int
    fingerprint: bytes
    inverse: bytes


class _Finder:
    def __init__(self, repository: Repository, search: Search, known: frozenset[str]) -> None:
        self._repository, self._search, self._known = repository, search, known
        tip = repository.resolve(search.revision)
        self._patterns = [_pattern(repository, tip, path) for path in search.paths]
        self._graph = Graph(repository, tip)
        self._files = lru_cache(1024)(self._read_files)
        self._lines = lru_cache(1024)(self._read_lines)
        self._obstacle = lru_cache(None)(self._find_obstacle)
        self._taken: dict[str | bytes, str] = {}
        """For each fingerprint or hash of a fix, the commit that stands for it."""
        for commit in sorted(known & self._graph.nodes.keys()):
            node = self._graph.nodes[commit]
            self._taken |= {merge.commit: commit for merge in self._graph.merges_of(node)}
            with suppress(Unreadable):
                self._taken |= dict.fromkeys(self._identities(node), commit)

    def candidates(self) -> Iterator[Candidate]:
        search, accepted = self._search, 0
        first, last = str(search.since or date.min), str(search.until or date.max)
        for commit, node in self._graph.nodes.items():
            if search.limit is not None and accepted >= search.limit:
                return
            if commit in self._known or not first <= node.day <= last or not self._changes_both(commit):
                continue
            files = self._files(commit)
            if self._patterns and not any(f.kind == "code" and self._wanted(f.path) for f in files):
                continue
            rejection = self._rejection(node)
            accepted += rejection is None
            yield self._candidate(node, rejection)

    def read(self, commits: Sequence[str]) -> Iterator[Candidate]:
        nodes = filter(None, map(self._graph.nodes.get, commits))
        return (self._candidate(node) for node in nodes if node.parents)

    def _candidate(self, node: Node, rejection: Rejection | None = None) -> Candidate:
        day, message, files = date.fromisoformat(node.day), self._message(node), self._files(node.commit)
        return Candidate(node.commit, node.parents[0], day, message, node.pull_request, files, rejection)

    def _wanted(self, path: str) -> bool:
        return any(
            fnmatchcase(f"{path}/", f"{p}/*") or f"{path}/".startswith(f"{p}/") for p in self._patterns
        )

    def _rejection(self, node: Node) -> Rejection | None:
        merges = list(self._graph.merges_of(node))
        if node.is_revert or any(merge.is_revert for merge in merges[:1]):
            return Rejection(Reason.REVERT)
        if revert := next((each.reverted_by for each in (node, *merges) if each.reverted_by), None):
            return Rejection(Reason.REVERTED, f"by {revert[:10]}")
        for merge in reversed(merges):
            whole = self._changes_both(merge.commit) and not self._obstacle(merge.commit)
            if whole or merge.commit in self._known:
                return Rejection(Reason.MERGED, f"in {merge.commit[:10]}")
        if obstacle := self._obstacle(node.commit):
            return obstacle
        identities = self._identities(node)
        if same := next((self._taken[key] for key in identities if key in self._taken), None):
            return Rejection(Reason.REPEATED, f"as {same[:10]}")
        if undone := self._taken.get(self._lines(node.commit).inverse):
            return Rejection(Reason.REVERTED, f"by {undone[:10]}")
        self._taken |= dict.fromkeys(identities, node.commit)
        return None

    def _find_obstacle(self, commit: str) -> Rejection | None:
        """Why the change cannot be one task. The commits of such a merge are judged one by one."""
        node = self._graph.nodes[commit]
        if len(node.parents) > 1:
            merged = self._graph.merged[commit]
            if not merged:
                return Rejection(Reason.REPEATED, "it merges commits that the branch has already")
            if all(each.is_revert for each in merged):
                return Rejection(Reason.REVERT)
            fixes = 0 if node.pull_request else sum(self._changes_both(each.commit) for each in merged)
            others = {each.pull_request for each in merged} - {None, node.pull_request}
            # One commit's "(#12)" is as often the number of the issue that it fixes.
            nested = any(each.pull_request and len(each.parents) > 1 for each in merged)
            if nested or len(others) > 1 or fixes > 1 or (others and not node.pull_request):
                return Rejection(Reason.SEVERAL, "each is judged alone")
        if (files := sum(file.kind == "code" for file in self._files(commit))) > self._search.max_files:
            return Rejection(Reason.MASS_EDIT, f"{count(files, 'file')} of code")
        # As when a project changes its test runner. Running them all would take minutes.
        tests = sum(file.kind == "test" and is_source(file.path) for file in self._files(commit))
        if tests > self._search.max_files:
            return Rejection(Reason.MASS_EDIT, f"{count(tests, 'file')} of tests")
        try:
            lines = self._lines(commit)
        except Unreadable:
            return Rejection(Reason.UNREADABLE, "mine a full clone")
        if lines.changed > self._search.max_lines:
            return Rejection(Reason.MASS_EDIT, f"{count(lines.changed, 'line')} of code")
        return None

    def _identities(self, node: Node) -> list[str | bytes]:
        commits = [node.commit, *(each.commit for each in self._graph.merged.get(node.commit, ()))]
        picked = [
            each for commit in commits for each in messages.picked_from(self._repository.message(commit))
        ]
        lines = self._lines(node.commit)
        return [*commits, *picked, *([lines.fingerprint] if lines.changed else [])]

    def _changes_both(self, commit: str) -> bool:
        kinds = {f.kind for f in self._files(commit) if f.kind == "code" or f.status != "removed"}
        return {"code", "test"} <= kinds

    def _read_files(self, commit: str) -> tuple[ChangedFile, ...]:
        """None for the first commit, which is also where a shallow clone ends."""
        parents = self._graph.nodes[commit].parents
        return self._repository.files(commit, parents[0]) if parents else ()

    def _read_lines(self, commit: str) -> _Lines:
        code = {file.path for file in self._files(commit) if file.kind == "code"}
        hashes, changed = {b"+": hashlib.sha256(), b"-": hashlib.sha256()}, 0
        for path, line in self._repository.diff(commit, self._graph.nodes[commit].parents[0]) if code else ():
            if path in code and line[:1] in hashes and (text := b"".join(line[1:].split())):
                changed += 1
                hashes[line[:1]].update(ascii(posixpath.basename(path)).encode() + text)
        added, removed = hashes[b"+"].digest(), hashes[b"-"].digest()
        return _Lines(changed, added + removed, removed + added)

    def _message(self, node: Node) -> str:
        merged = [
            each
            for each in self._graph.merged.get(node.commit, ())[:_MESSAGES_OF_A_MERGE]
            if len(each.parents) == 1 and any(file.kind == "code" for file in self._files(each.commit))
        ]
        texts = [messages.own_words(self._repository.message(each.commit)) for each in (node, *merged)]
        paragraphs = dict.fromkeys(part for text in texts for part in text.split("\n\n") if part)
        return "\n\n".join(paragraphs) or node.subject


def _pattern(repository: Repository, tip: str, typed: str) -> str:
    """A path as it was typed, such as `./src/` or `src\\app`, from the repository's root."""
    path = Path(typed.strip().replace("\\", "/"))
    if path.is_absolute():
        with suppress(ValueError):
            path = path.resolve().relative_to(repository.git_dir.parent)
    pattern = "*" if path == Path() else path.as_posix()
    if not repository.ever_held(tip, pattern):
        raise InputError(f"No commit has a path {typed!r}. Write it from the repository's root.")
    return pattern
