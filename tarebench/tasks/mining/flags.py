"""Signs that a prompt is unfair: it is thin, it gives the fix away, or it omits a name that the tests need.

These are rules on text, for any language. They miss some faults, and flag some sound prompts.
"""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from tarebench.tasks.mining.commits import Candidate
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.paths import classify
from tarebench.tasks.prompt_flags import LEAKS_FIX, OMITS_NAME, THIN

_FEWEST_WORDS = 12
_FEWEST_WORDS_WITH_A_CASE = 7
_COPIED_TOKENS = 7
_LONGEST_LINE = 500
_MOST_LINES = 5000
_MOST_NAMES = 200

_WORD = re.compile(r"[A-Za-z_]\w*")
_WORD_OF_PROSE = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d](?:[\w.'/-]*\w)?")
"""Chinese and Japanese have no spaces, and about two characters a word."""
_STRING_OR_COMMENT = re.compile(
    r'''"""[\s\S]*?"""|/\*[\s\S]*?\*/|(?:(?<!\S)#(?!\w+\b[ (=;])|//).*|^\s*\*(?: .*)?$'''
    r"""|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`\n]*)`""",
    re.MULTILINE,
)
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%[#+\d.]*[a-zA-Z]|\\.")
_DEFINED = re.compile(
    r"\b(?:def|class|function|func|fn|type|interface|struct|enum|trait|const|let|var)\s+(?:\([^()]*\)\s*)?(\w+)"
    r"|\b(?:self|this|exports|prototype)\.(\w+)\s*(?::[^=\n]+)?=(?!=)"
    # A method, a field or a constant, and a parameter with a default.
    r"|^\s*(?:(?:static|async|get|set|public)\s+)*(\w+)(?:\(.*\)\s*\{|\??:\s|\s+=\s|[ \t]+[\w*.\[\]]+$)"
    r"|[(,{]\s*(\w+)(?::[^,=()\n]+)?\s*=(?![=>])|\b(?:options|opts|config|\w+Options)\??\.(\w+)",
    re.MULTILINE,
)
_OWN = re.compile(
    r"(?:\b(?:def|class|function|func|type|const|let|var|for|as)\s+|^\s*(?=\w+(?:, \w+)* :?= ))(\w+)",
    re.MULTILINE,
)
_PUBLIC = re.compile(r"\b(?:def|class|function|func|fn)\s+(?:\([^()]*\)\s*)?([A-Za-z]\w*)")
_USED = re.compile(r"\.(\w+)|\b(\w+)(?:\(|=(?!=)|: )|\b([A-Z]\w+|[a-z]+[A-Z_]\w+)")
_IMPORT = re.compile(r"^.*\b(?:import|require)\b.*", re.MULTILINE)
_CODE_LIKE = re.compile(r"\b\w*(?:[a-z][A-Z]|_[a-zA-Z])\w*|\b\w+(?=\()|(?<=\w\w\.)[A-Za-z]\w{3,}")
_NOISE = re.compile(r"https?://\S+|[\w/.-]*#\d+|^\w+(?:\([^()]*\))?!?: ", re.MULTILINE)
_CHORE = re.compile(
    r"(?=.{0,90}$).*\b(?:tests?|readme|docs?|documentation|jsdoc|typos?|wording|comments?|lint\w*|ruff|rename"
    r"|changelog|review|typings?|examples?|pre-commit|first cut|proof of concept|wip)\b.*"
)
_CASE = re.compile(r"\b(?:when|if|should|instead|unless|without|no longer|not|don't|only)\b", re.IGNORECASE)
_EDIT = re.compile(
    r"(?:^[*\- ]*|[.:,] |\bso |\bby )((?:us|thread|replac|implement|rewrit|refactor|mov|hav)(?:e|ing)? .*)"
    r"|\b(?:add(?:s|ed)?|missing) (?:\w+ ){0,2}(?:return|check|guard|lock)\b",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Change:
    """What a prompt is checked against."""

    names: tuple[str, ...]
    """The names and exact texts that the fix brings in and the tests rely on."""
    touched: frozenset[str]
    """The words on the fix's lines that the tests do not mention."""
    private_names: frozenset[str]
    """Those of them that the old lines lack, other than public classes and functions."""
    private_lines: tuple[str, ...]
    """The fix's statements, as tokens, other than what the old lines or the tests hold."""

    @classmethod
    def of(cls, repository: Repository, candidate: Candidate) -> "Change":
        lines: dict[tuple[str, bytes], list[str]] = {}
        kinds = {file.path: file.kind for file in candidate.files}
        for path, line in repository.diff(candidate.commit, candidate.parent):
            text = line[1:_LONGEST_LINE].decode(errors="replace").rstrip()
            if len(kept := lines.setdefault((kinds[path], line[:1]), [])) < _MOST_LINES:
                kept.append(text)
        added, removed, tests = (
            "\n".join(lines.get(key, ())) for key in (("code", b"+"), ("code", b"-"), ("test", b"+"))
        )
        code, old, known = _code(added), _code(removed), f"{_tokens(removed)} {_tokens(tests)}"
        touched = set(_WORD.findall(f"{code} {old}")) - set(_WORD.findall(tests))
        statements = (_tokens(line) for line in code.splitlines() if not _PUBLIC.search(line))
        shared = _shared_names(candidate, code, tests), _shared_texts(added, tests)
        return cls(
            names=_absent(repository, candidate.parent, *shared),
            touched=frozenset(touched),
            private_names=frozenset(touched - set(_WORD.findall(old)) - _all(_PUBLIC, code)),
            private_lines=tuple(s for s in statements if len(s.split()) >= _COPIED_TOKENS and s not in known),
        )

    def missing_names(self, prompt: str) -> tuple[str, ...]:
        said = f" {_tokens(prompt).lower()} "
        return tuple(name for name in self.names if f" {_tokens(name).lower()} " not in said)

    def leaks(self, prompt: str) -> tuple[str, ...]:
        """The fix's own names and lines that the prompt repeats, and its words that prescribe an edit."""
        said, text = _tokens(prompt), _NOISE.sub("", prompt)
        names = self.private_names.intersection(_CODE_LIKE.findall(text))
        edits = [
            edit[1] or edit[0]
            for edit in _EDIT.finditer(text)
            if not edit[1] or self.touched.intersection(_CODE_LIKE.findall(edit[1]))
        ]
        return (*sorted(names), *(line for line in self.private_lines if line in said), *edits)

    def flags(self, prompt: str) -> tuple[str, ...]:
        found = {THIN: is_thin(prompt), LEAKS_FIX: self.leaks(prompt), OMITS_NAME: self.missing_names(prompt)}
        return tuple(flag for flag, raised in found.items() if raised)


def is_thin(prompt: str) -> bool:
    """Few distinct words. Fewer will do if they state a case, as in "Don't crash when the file is empty"."""
    title, *paragraphs = _NOISE.sub("", prompt).lower().split("\n\n")
    # A squash lists every commit of its branch, such as "Fix a typo".
    said = [title, *(part for part in paragraphs if not _CHORE.fullmatch(part.strip()))]
    words = {word for part in said for word in _WORD_OF_PROSE.findall(part)}
    return len(words) < (_FEWEST_WORDS_WITH_A_CASE if _CASE.search(prompt) else _FEWEST_WORDS)


def _shared_names(candidate: Candidate, code: str, tests: str) -> list[str]:
    """What the fix defines and the tests use without defining it, and the new modules that they import."""
    names = (_all(_DEFINED, code) & _all(_USED, _code(tests))) - _all(_OWN, _code(tests))
    modules = {PurePosixPath(f.path).stem for f in candidate.files if (f.kind, f.status) == ("code", "added")}
    names |= modules & set(_WORD.findall("\n".join(_IMPORT.findall(tests))))
    return sorted(n for n in names if len(n) > 2 and n.isidentifier() and n[:2] != "__")[:_MOST_NAMES]


def _shared_texts(added: str, tests: str) -> list[str]:
    written = _texts(added)
    texts = {text for text in written if text in tests}
    texts |= {text for text in _texts(tests) if any(text in whole for whole in written)}
    return sorted(texts)[:_MOST_NAMES]


def _absent(repository: Repository, parent: str, names: list[str], texts: list[str]) -> tuple[str, ...]:
    """Those that the agent cannot find in the code that it starts from."""
    present = set()
    for path, line in repository.grep(parent, [*names, *texts]):
        if classify(path) != "other":
            present |= set(_WORD.findall(_code(line[:_LONGEST_LINE]))) | {t for t in texts if t in line}
    return tuple(each for each in dict.fromkeys((*names, *texts)) if each not in present)


def _code(source: str) -> str:
    return _STRING_OR_COMMENT.sub('""', source)


def _texts(source: str) -> set[str]:
    """The fixed parts of its strings, if they are messages, command-line options, headers or keys."""
    parts = (p.strip(" .:'\"") for s in _all(_STRING_OR_COMMENT, source) for p in _PLACEHOLDER.split(s))
    shaped = re.compile(r"\S*\w\w\S* .*\w\w.*|--\w[\w-]+|[A-Z]\w*(?:[-_][A-Z]\w*)+|[a-z]+[A-Z_]\w+")
    return {part for part in parts if len(part) >= 8 and part.isprintable() and shaped.fullmatch(part)}


def _all(pattern: re.Pattern[str], text: str) -> set[str]:
    return {group for found in pattern.finditer(text) for group in found.groups() if group}


def _tokens(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s'\"`]", text))
