"""A summary for a terminal, or in Markdown. Names are always text, never markup."""

import re
from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tarebench.analysis.summary import Summary
from tarebench.core.text import plain, readable
from tarebench.report.benchmark import Section, heading, notes, sections


def render(summary: Summary, full: bool = False) -> RenderableType:
    """The tables, then the verdict. `full` adds mediators, endings, cross-checks and categories."""
    style = "bold yellow" if summary.evidence == "simulated" else "bold"
    parts: list[RenderableType] = [Text(plain(heading(summary)), style), Text()]
    parts += tables(sections(summary, full))
    parts += [Text(plain(note), "dim") for note in notes(summary)]
    parts += [Text(f"Warning: {plain(warning)}", "yellow") for warning in summary.warnings]
    return Group(*parts, Text(), Text(readable(summary.verdict), "bold"))


def tables(found: Iterable[Section]) -> Iterator[RenderableType]:
    """Each under its title, and followed by an empty line."""
    for section in found:
        yield from [Text(plain(section.title), "bold")] if section.title else []
        yield from (_table(section), Text())


def _table(section: Section) -> Table:
    columns = [
        Column(Text(readable(name)), justify="left" if index < section.labels else "right", overflow="fold")
        for index, name in enumerate(section.header)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in section.rows:
        table.add_row(*(Text(readable(cell)) for cell in row))
    return table


def markdown(summary: Summary, full: bool = False) -> str:
    """The same report, for a pull request."""
    parts = [f"### {_escape(heading(summary))}"]
    for section in sections(summary, full):
        rule = ["---" if index < section.labels else "--:" for index in range(len(section.header))]
        header, *rows = ([_escape(cell) for cell in row] for row in (section.header, *section.rows))
        parts += [f"**{_escape(section.title)}**"] if section.title else []
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
    parts.append(_escape(" ".join(notes(summary))))
    parts += [f"**Warning:** {_escape(warning)}" for warning in summary.warnings]
    parts += [f"**{_escape(line)}**" for line in summary.verdict.split("\n")]
    return "\n\n".join(parts) + "\n"


def _escape(text: str) -> str:
    """Also `$` and `@`, which GitHub reads as mathematics and as a mention."""
    return "<br>".join(re.sub(r"[\\`*_\[\]<>|~&$@#]", r"\\\g<0>", plain(line)) for line in text.split("\n"))
