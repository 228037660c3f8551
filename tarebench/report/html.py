"""A document's sections as HTML. A page's template puts the heading, lead and warnings around them."""

from collections.abc import Callable, Iterable, Sequence

from markupsafe import Markup

from tarebench.core.text import readable
from tarebench.report.document import Document, Opening, Section, is_command

Cite = Callable[[str], str]
"""How a page shows text that holds figures. What it returns is escaped, unless it is `Markup`."""

_TABLE = Markup(
    '<div class="scroll" role="region" aria-label="{}" tabindex="0">\n<table>\n{}<tbody>\n{}</tbody>\n'
    "</table>\n</div>\n"
)
_OPEN = Markup('<h2 id="{}">{}</h2>\n{}')
_CLOSED = Markup('<details id="{}"><summary>{}</summary>{}</details>\n')
_JOINED = Markup("").join


def to_html(document: Document, cite: Cite = readable) -> Markup:
    """The opening, each section under its title, with the details closed, and then the notes."""
    parts = (
        (_CLOSED if each.detail else _OPEN).format(
            readable(each.id), readable(_name(each)), section_html(each, cite)
        )
        for each in document.sections
    )
    return opening_html(document.opening, cite) + _JOINED(parts) + _notes(document.notes, cite)


def opening_html(opening: Opening, cite: Cite = readable) -> Markup:
    def statement(line: str) -> Markup:
        if is_command(line):
            return Markup("<pre><code>{}</code></pre>").format(readable(line))
        return Markup("<p>{}</p>\n").format(cite(line))

    parts = _JOINED(
        Markup("<dt>{}</dt>\n<dd>{}</dd>\n").format(label, _JOINED(map(statement, lines)))
        for label, lines in opening.labelled()
    )
    return parts and Markup('<dl class="opening">\n{}</dl>\n').format(parts)


def section_html(section: Section, cite: Cite = readable) -> Markup:
    """Its table and notes, without its title."""
    rows = _JOINED(_row(row, section.labels, cite) for row in section.rows)
    table = table_html(_name(section), section.header, section.labels, rows) if rows else Markup()
    return table + _notes(section.notes, cite)


def table_html(name: str, header: Iterable[str], labels: int, rows: Markup) -> Markup:
    """A table that scrolls on a phone, around rows that are HTML already."""
    cells = _JOINED(
        Markup('<th scope="col">{}</th>' if index < labels else '<th scope="col" class="n">{}</th>').format(
            readable(text) if type(text) is str else text
        )
        for index, text in enumerate(header)
    )
    return _TABLE.format(readable(name), cells and Markup("<thead><tr>{}</tr></thead>\n").format(cells), rows)


def _name(section: Section) -> str:
    return section.title or next(filter(None, section.header), section.id.capitalize())


def _row(row: Sequence[str], labels: int, cite: Cite) -> Markup:
    cells = _JOINED(
        Markup('<td class="{}">{}</td>').format("lines" if index < labels else "lines n", cite(text))
        for index, text in enumerate(row[1:], 1)
    )
    return Markup('<tr><th scope="row">{}</th>{}</tr>\n').format(readable(row[0]), cells)


def _notes(notes: Iterable[str], cite: Cite) -> Markup:
    return _JOINED(Markup('<p class="small">{}</p>\n').format(cite(note)) for note in notes)
