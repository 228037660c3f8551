"""A mined task's prompt, and what a model is shown in order to write one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tarebench.core.text import plain
from tarebench.store.rows import write_whole
from tarebench.tasks.mined import MinedSuite, MinedTask
from tarebench.tasks.mining.commits import Candidate, read_candidates
from tarebench.tasks.mining.flags import Change
from tarebench.tasks.mining.history import Repository

COMMIT_MESSAGE = "commit message"
BEFORE = "_mining/before-rewriting"
"""Holds each task.yaml as it was, since a run that began with the old prompts resumes only with them."""

_CONTEXT_LINES = 8
_MESSAGE_CHARS = 4000
_DIFF_CHARS = 24_000
"""Of the code, and as many of the tests. With the message, that bounds the cost of a prompt."""


@dataclass(frozen=True)
class Prompt:
    text: str
    author: str
    """`COMMIT_MESSAGE`, or the model that wrote it."""
    flags: tuple[str, ...]
    missing_names: tuple[str, ...]

    @classmethod
    def checked(cls, text: str, author: str, change: Change) -> "Prompt":
        return cls(text.strip() + "\n", author, change.flags(text), change.missing_names(text))

    def given_to(self, spec: MinedTask) -> MinedTask:
        written = {"prompt": self.text, "prompt_by": self.author, "prompt_flags": self.flags}
        return spec.model_copy(update=written)


WritePrompt = Callable[[Repository, Candidate], Prompt]


def rewrite_stored(
    suite: MinedSuite, repository: Repository, revision: str, write: WritePrompt
) -> Iterator[tuple[str, str]]:
    """Replace the prompts that are still a commit's message, and yield each task with what became of it.

    Flagged ones come first, as the budget may run out.
    """
    specs = sorted(suite.specs().items(), key=lambda each: not each[1].prompt_flags)
    waiting = {spec.commit: (name, spec) for name, spec in specs if spec.prompt_by == COMMIT_MESSAGE}
    for candidate in read_candidates(repository, revision, list(waiting)) if waiting else ():
        name, spec = waiting.pop(candidate.commit)
        if spec.prompt.split() != candidate.message.split():
            yield name, "prompt kept, since it was edited"
        elif (prompt := write(repository, candidate)).author == COMMIT_MESSAGE:
            yield name, "prompt kept, since none was written"
        else:
            file = Path(name, "task.yaml")
            write_whole(suite.folder / BEFORE / file, (suite.folder / file).read_bytes())
            suite.write(name, prompt.given_to(spec), suite.tests(name))
            yield name, "prompt rewritten"
    for name, _ in waiting.values():
        yield name, f"prompt kept, since its commit does not lead to {revision} in this repository"


def from_message(repository: Repository, candidate: Candidate) -> Prompt:
    return Prompt.checked(candidate.message, COMMIT_MESSAGE, Change.of(repository, candidate))


def describe(repository: Repository, candidate: Candidate, change: Change) -> str:
    """The message, the diffs of code and tests, and the new names. Other files may hold secrets."""
    kinds = {file.path: file.kind for file in candidate.files}
    diffs, shown = {"code": "", "test": ""}, None
    for path, line in repository.diff(candidate.commit, candidate.parent, _CONTEXT_LINES):
        if (kind := kinds[path]) in diffs and len(diffs[kind]) <= _DIFF_CHARS:
            diffs[kind] += ("" if path == shown else f"File: {plain(path)}\n") + line.decode(errors="replace")
            shown = path
    parts = {
        "message": _cut(candidate.message, _MESSAGE_CHARS),
        "fix": _cut(diffs["code"], _DIFF_CHARS),
        "tests": _cut(diffs["test"], _DIFF_CHARS),
        "new_names": _cut("\n".join(change.names), _MESSAGE_CHARS),
    }
    return "\n".join(f"<{name}>\n{text.rstrip()}\n</{name}>" for name, text in parts.items())


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}\n[the rest is left out]"
