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
_PREFIX = re.compile(r"^((\w+=\S*|sudo|time|env|do|then|else|timeout \S+|npx|(uv|poetry) run) )*(\S*/)?")
_SILENT = re.compile(r"(cd|export|source|\.|set|mkdir|touch|true|echo)( |$)")
_PROGRAMS: list[tuple[Sort, str]] = [
    ("test", r"pytest|tox|jest|vitest|runtests\.py|python\S* .*(-m (pytest|unittest)|runtests\.py)"),
    ("test", r"(go|cargo|make|npm|yarn|pnpm|mvn)( run)? test"),
    ("log", r"(cat|head|tail|less|zcat) .*\.log\S*$|journalctl|dmesg|(docker|kubectl) logs"),
    ("search", r"ag|ack|(g?awk|sed)( -\S+)* (.*~ ?|!)?/.*"),
    ("read", r"cat|head|tail|less|more|nl|sed|awk|bat|diff|git (diff|show|blame)"),
    ("listing", r"ls|find|tree|du|git ls-files"),
]
# These may stand anywhere: after xargs, -exec or git's options, or inside `sh -c`.
_GREP = re.compile(r"(^|[ /`(|;])((z|bz|xz|u|pcre2?)?[ef]?grep|rg)( |$)")
# Codex's newer models call the shell from JavaScript: tools.exec_command({cmd: "ls"}).
_IN_SCRIPT = re.compile(r"""\bcmd"?\s*:\s*(["'`])((?:\\.|[^\\])*?)\1""")
_RUNS_ANOTHER = ("xargs", "parallel", "-exec", "-execdir")


def sorts(call: Json) -> set[Sort]:
    """The sorts of output in the result of a tool_use block. A chain of commands gives several."""
    name, command = str(call.get("name")).lower(), _command(call.get("input"))
    if name in _TOOLS or command is None:
        return {_TOOLS.get(name, "other")}
    lexer = shlex.shlex(
        command[:2000].replace("\\\n", " ").replace("\n", " ; "), posix=True, punctuation_chars=";&|()"
    )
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


def _command(arguments: object) -> str | None:
    """The shell command in a call's arguments, in the forms that Claude Code, Codex and others give it."""
    match arguments:
        case {"command": str(command)} | {"cmd": str(command)} | {"command": [_, "-c" | "-lc", str(command)]}:
            return command
        case {"command": [*words]}:
            return shlex.join(map(str, words))
        case {"commands": [*commands]}:
            return " ; ".join(map(str, commands))
        case {"input": str(script)}:
            found = (match[2] for match in _IN_SCRIPT.finditer(script[:4000]))
            return " ; ".join(re.sub(r"\\([\"'`\\])", r"\1", each) for each in found) or None
    return None


def _sort(pipeline: list[str]) -> Sort | None:
    """A pipeline is what its first command is, unless some part of it searches or runs another program."""
    stages = groupby(pipeline, lambda word: word in ("|", "|&"))
    parts = [_PREFIX.sub("", " ".join(part)) for pipe, part in stages if not pipe]
    if not parts or (len(parts) == 1 and _SILENT.match(parts[0])):
        return None
    found = [_program(part) for part in parts]
    if "search" in found or any(map(_GREP.search, parts)):
        return "search"
    if runners := [index for index, word in enumerate(pipeline) if word in _RUNS_ANOTHER]:
        # The program comes after options, whose number is not known.
        after = pipeline[runners[-1] + 1 :]
        run = (_program(" ".join(after[index:])) for index in range(min(len(after), 8)))
        return next((sort for sort in run if sort != "other"), "other")
    return found[0]


def _program(command: str) -> Sort:
    return next((sort for sort, pattern in _PROGRAMS if re.match(rf"({pattern})( |$)", command)), "other")
