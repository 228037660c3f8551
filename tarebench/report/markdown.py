"""A document as Markdown, for a pull request."""

import re

from tarebench.core.text import plain
from tarebench.report.document import Document, Section, is_command


def to_markdown(document: Document) -> str:
    parts = [f"### {_escape(document.heading)}"] if document.heading else []
    parts += _bold(document.lead)
    for label, lines in document.opening.labelled():
        first, *rest = map(_statement, lines)
        parts += [f"**{label}:**", first, *rest] if is_command(lines[0]) else [f"**{label}:** {first}", *rest]
    for section in document.sections:
        parts += [f"**{_escape(section.title)}**"] if section.title else []
        parts += [_table(section), _escape(" ".join(section.notes))]
    parts.append(_escape(" ".join(document.notes)))
    parts += [f"**Warning:** {_escape(warning)}" for warning in document.warnings]
    parts += _bold(document.verdict)
    return "\n\n".join(filter(None, parts)) + "\n"


def _bold(text: str) -> list[str]:
    return [f"**{_escape(line)}**" for line in text.split("\n") if line]


def _statement(line: str) -> str:
    """A command is indented, which makes it a block of code that nothing in it can close."""
    return f"    {plain(line)}" if is_command(line) else _escape(line)


def _table(section: Section) -> str:
    if not section.rows:
        return ""
    names = section.header or [""] * len(section.rows[0])
    rule = ["---" if index < section.labels else "--:" for index in range(len(names))]
    header, *rows = ([_escape(cell) for cell in row] for row in (names, *section.rows))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _escape(text: str) -> str:
    """Markdown's own marks, and `$` and `@`, which GitHub reads as mathematics and as a mention."""
    return "<br>".join(re.sub(r"[\\`*_\[\]<>|~&$@#]", r"\\\g<0>", plain(line)) for line in text.split("\n"))
