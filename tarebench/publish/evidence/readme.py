"""The README's table of tools. It is generated, and stands between two comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.text import plain
from tarebench.publish.evidence import sentences
from tarebench.publish.evidence.tools import Tool
from tarebench.store.rows import write_whole

START, END = "<!-- tools: written by tarebench publish -->", "<!-- end of tools -->"
_HEADER = ("| Tool | Change in cost per solved task (minus is a saving) | Who measured it |", "|---|---|---|")


def table(tools: Sequence[Tool]) -> list[str]:
    """Tools with a single run are folded away, if there are others."""
    several = [_row(tool) for tool in tools if not tool.measured_once]
    once = [_row(tool) for tool in tools if tool.measured_once]
    if not (several and once):
        return ["", *_HEADER, *several, *once, "", sentences.KEY, ""]
    folded = f"<details><summary>{len(once)} more, with one run each</summary>"
    return ["", *_HEADER, *several, "", folded, "", *_HEADER, *once, "", "</details>", "", sentences.KEY, ""]


def _row(tool: Tool) -> str:
    name = f"**{_text(tool.title)}**" + (f": {_text(tool.facts.does)}" if tool.facts.does else "")
    known = [f"**{sentences.headline(tool)}**", *map(_text, sentences.detail_lines(tool))]
    return f"| {name} | {'<br>'.join(known)} | {'<br>'.join(map(_text, sentences.measurers(tool)))} |"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", plain(text))


def _split(readme: Path) -> tuple[list[str], int, int] | None:
    """Its lines, and where the table starts and ends among them. None if it shows no table."""
    lines = readme.read_text(encoding="utf-8", errors="replace").splitlines() if readme.is_file() else []
    if START not in lines:
        return None
    start = lines.index(START) + 1
    if END not in lines[start:]:
        raise InputError(f"{readme}, line {start}: the table of tools has no line {END} after it.")
    return lines, start, lines.index(END, start)


def shows_table(readme: Path) -> bool:
    return _split(readme) is not None


def differences(readme: Path, tools: Sequence[Tool]) -> Iterator[str]:
    if found := _split(readme):
        lines, start, end = found
        for number, (was, wanted) in enumerate(zip_longest(lines[start:end], table(tools)), start + 1):
            if was != wanted:
                yield f"line {number} should be {wanted!r}" if wanted else f"line {number} should be empty"


def rewrite(readme: Path, tools: Sequence[Tool]) -> bool:
    """Whether it had to change."""
    if not (found := _split(readme)) or not any(differences(readme, tools)):
        return False
    lines, start, end = found
    write_whole(readme, "\n".join([*lines[:start], *table(tools), *lines[end:], ""]).encode())
    return True
