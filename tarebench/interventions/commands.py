"""Telling from a tool call what sort of output it gives."""

import re
import shlex
from itertools import groupby
from typing import Literal

from tarebench.core.models import Json

Sort = Literal["test", "log", "listing", "search", "read", "other"]

ERROR = re.compile(
    r"error|fail|exception|traceback|fatal|panic|critical|warn|denied|assert|^E  ", re.IGNORECASE
)

_TOOLS: dict[str, Sort] = {"read": "read", "str_replace_editor": "read", "grep": "search", "glob": "listing"}
_PREFIX = re.compile(r"^((\w+=\S*|sudo|time|env|timeout \S+|npx|(uv|poetry) run) )*(\S*/)?")
_SILENT = re.compile(r"(cd|export|source|\.|set|mkdir|touch|true|echo)( |$)")
_PROGRAMS: list[tuple[Sort, str]] = [
    ("test", r"pytest|tox|jest|vitest|runtests\.py|python\S* .*(-m (pytest|unittest)|runtests\.py)"),
    ("test", r"(go|cargo|make|npm|yarn|pnpm|mvn)( run)? test"),
    ("log", r"(cat|head|tail|less|zcat) .*\.log\S*$|journalctl|dmesg|(docker|kubectl) logs"),
    ("search", r"[ef]?grep|rg|ag|ack|git grep"),
    ("read", r"cat|head|tail|less|more|nl|sed|awk|bat|diff|git (diff|show|blame)"),
    ("listing", r"ls|find|tree|du|git ls-files"),
]


def sorts(call: Json) -> set[Sort]:
    """The sorts of output in the result of a tool_use block. A chain of commands gives several."""
    name, arguments = str(call.get("name")).lower(), call.get("input")
    command = arguments.get("command") if isinstance(arguments, dict) else None
    if name in _TOOLS or not isinstance(command, str):
        return {_TOOLS.get(name, "other")}
    lexer = shlex.shlex(command[:2000].replace("\n", " ; "), posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return {"other"}
    chain = (
        list(part)
        for joins, part in groupby(words, lambda word: word in ("&&", "||", ";", "(", ")"))
        if not joins
    )
    return {sort for pipeline in chain if (sort := _sort(pipeline))} or {"other"}


def _sort(pipeline: list[str]) -> Sort | None:
    """A pipeline is what its first command is, unless some part of it searches."""
    parts = [_PREFIX.sub("", " ".join(part)) for pipe, part in groupby(pipeline, "|".__eq__) if not pipe]
    if not parts or (len(parts) == 1 and _SILENT.match(parts[0])):
        return None
    found = [_program(part) for part in parts]
    return "search" if "search" in found else found[0]


def _program(command: str) -> Sort:
    return next((sort for sort, pattern in _PROGRAMS if re.match(rf"({pattern})( |$)", command)), "other")
