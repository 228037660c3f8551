"""A document laid out for a terminal. Control characters are spelt out, and no text is read as markup."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tarebench.core.text import plain, readable
from tarebench.report.document import Document, Opening, Section, is_command

_STATUS_STYLES = {"ok": "green", "note": "yellow", "missing": "bold red"}


def to_terminal(document: Document) -> RenderableType:
    paragraphs: list[list[RenderableType]] = [
        _line(plain(document.heading), "bold yellow" if document.simulated else "bold"),
        _line(readable(document.lead), "bold"),
        _opening(document.opening),
        *map(_section, document.sections),
        [
            *(Text(plain(note), "dim") for note in document.notes),
            *(Text(f"Warning: {plain(warning)}", "yellow") for warning in document.warnings),
        ],
        _line(readable(document.verdict), "bold"),
    ]
    spaced = [part for paragraph in paragraphs if paragraph for part in (*paragraph, Text())]
    return Group(*spaced[:-1])


def _line(text: str, style: str) -> list[RenderableType]:
    return [Text(text, style)] if text else []


def _opening(opening: Opening) -> list[RenderableType]:
    """Sentences wrap beside their label. A command stays one line, so that it can be copied."""
    parts, shown = opening.labelled(), list[RenderableType]()
    width = max((len(label) for label, _ in parts), default=0) + 2
    for label, lines in parts:
        for number, line in enumerate(lines):
            beside = Text(("" if number else label).ljust(width), "bold")
            if is_command(line):
                shown.append(Text.assemble(beside, plain(line), no_wrap=True, overflow="ignore"))
                continue
            row = Table.grid(Column(width=width), Column(overflow="fold"))
            row.add_row(beside, Text(plain(line)))
            shown.append(row)
    return shown


def _section(section: Section) -> list[RenderableType]:
    tables = [_table(section)] if section.rows else []
    return [*_line(plain(section.title), "bold"), *tables, *(Text(plain(note)) for note in section.notes)]


def _table(section: Section) -> Table:
    headed = bool(section.header)
    table = Table(
        box=box.SIMPLE_HEAD, show_header=headed, show_edge=False, pad_edge=False, collapse_padding=True
    )
    header = section.header or [""] * len(section.rows[0])
    for index, name in enumerate(header):
        table.add_column(
            Text(readable(name)),
            justify="left" if index < section.labels else "right",
            overflow="fold",
            # In a list of labelled lines, only the last column wraps.
            no_wrap=not headed and index < len(header) - 1,
        )
    for row in section.rows:
        table.add_row(*(Text(readable(cell), "" if headed else _STATUS_STYLES.get(cell, "")) for cell in row))
    return table
