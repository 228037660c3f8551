"""Test files that a commit left alone, but that are named for the code that it changed."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from tarebench.sandbox.runners import Runner
from tarebench.tasks.mining.commits import Candidate
from tarebench.tasks.mining.paths import classify

_MOST = 2
_AFFIX = re.compile(r"^test_|[._-](?:tests?|spec)$|Tests?$")


def related_tests(candidate: Candidate, files: Iterable[str], runner: Runner) -> list[str]:
    """Such as tests/test_parser.py for src/parser.py. Of two with one name, the nearer to the code."""
    changed = {file.path for file in candidate.files}
    code = [PurePosixPath(path) for path in candidate.paths("code")]
    suffixes = {PurePosixPath(path).suffix for path in runner.select(candidate.paths("test"))}
    tests = [
        path
        for path in map(PurePosixPath, files)
        if path.suffix in suffixes and _AFFIX.search(path.stem) and classify(str(path)) == "test"
    ]
    found = []
    for source in code:
        named = [test for test in tests if _AFFIX.sub("", test.stem) == source.stem]
        if named:
            found.append(str(max(named, key=lambda test: len({*test.parent.parts} & {*source.parent.parts}))))
    return [path for path in dict.fromkeys(found) if path not in changed][:_MOST]
