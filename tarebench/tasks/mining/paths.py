"""Whether a path in a repository is code, a test or neither, by the conventions of common languages."""

import re
from typing import Literal

FileKind = Literal["code", "test", "other"]

_TEST_FOLDER = re.compile(
    r"(^|/)(?:(?i:(?:unit|integration|functional|e2e)?[_-]?tests?|test[_-]?(?:data|utils?|helpers?|fixtures)"
    r"|e2e|cypress|test-d|__(?:tests?|mocks|snapshots|fixtures)__)|[^/]+\.\w*Tests?|[a-z]+Test)/"
    # Deeper down, these are as often a part of the product, as numpy/testing is.
    r"|^(?:(?:packages|apps)/[^/]+/)?specs?/|^(?:testing|fixtures)/"
)
_TEST_FILE = re.compile(
    r"test_.*\.(?:py|rb|c|cc|cpp|sh)|(?:tests|conftest)\.py|tests\.rs|test\.[cm]?[jt]sx?"
    r"|.*[._](?:test|unittest)\.(?!json|ya?ml|toml|txt|in|cfg|env|md)\w+|.*_tests\.(?:py|rs)"
    r"|.*_spec\.(?:rb|cr|lua|sh|exs|[jt]s)"
    r"|.*[.-](?:test|spec|test-d|cy)\.[cm]?[jt]sx?|.*\.(?:snap|golden|bats)"
    r"|.*[a-z0-9]Tests?\.(?:java|kt|scala|groovy|cs|php|swift)"
)
_SOURCE_FILE = re.compile(
    r".*\.(?:py|pyi|pyx|pxd|[cm]?[jt]s|[jt]sx|vue|svelte|go|rs|rb|php|java|kt|scala|groovy|clj|cs|fs|swift|m|mm"
    r"|c|h|cc|hh|cpp|hpp|cxx|cu|exs?|erl|hs|ml|lua|pl|pm|r|R|jl|dart|zig|sh|bash|sql)",
    re.DOTALL,
)
_OTHER_FOLDER = re.compile(r"^(?:docs?|_?examples?|samples|demos|website|bench(?:marks?)?|\.[^/]+)/")
_VENDORED = re.compile(r"(^|/)(?:vendor|node_modules|third_party)/")
_SETTINGS_FILE = re.compile(
    r"(?:setup|noxfile)\.py|\..*|.*\.min\.js|(?i:gulpfile|gruntfile)\..*"
    r"|(?:jest|vitest|vite|babel|eslint|prettier|rollup|webpack|tsup|karma|playwright|ava)\.(?:.*\.)?"
    r"(?:conf|config|workspace)\.\w+"
)


def classify(path: str) -> FileKind:
    """Fixtures and test data count as tests. Documents, examples, settings and dependencies are "other"."""
    name = path.rpartition("/")[2]
    if _VENDORED.search(path) and not _TEST_FOLDER.search(_VENDORED.split(path)[0] + "/"):
        return "other"
    if _OTHER_FOLDER.match(path):
        return "other"
    if is_test(path):
        return "test"
    return "code" if _SOURCE_FILE.fullmatch(name) and not _SETTINGS_FILE.fullmatch(name) else "other"


def is_test(path: str) -> bool:
    """By its name and folder, even if it lies among examples or dependencies."""
    return bool(_TEST_FOLDER.search(path) or _TEST_FILE.fullmatch(path.rpartition("/")[2]))


def is_source(path: str) -> bool:
    """Whether it is in a programming language, as against data."""
    return bool(_SOURCE_FILE.fullmatch(path.rpartition("/")[2]))
