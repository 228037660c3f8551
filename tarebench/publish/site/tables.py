"""Tables that are never cut off: one that is too wide for its place is shown as a list, a row at a time.

Each cell gets its column's name, and each table the width that it needs. site/style.css does the rest.
"""

import re
from itertools import zip_longest

from markupsafe import Markup, escape

_TABLE = re.compile(r'<div class="scroll"([^>]*>\s*<table>.*?</table>)', re.DOTALL)
_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
_CELL = re.compile(r"<(t[hd])\b([^>]*)>(.*?)</\1>", re.DOTALL)
_CLASSES = re.compile(r'class="([^"]*)"')

_REM_PER_LETTER, _REM_PER_COLUMN = 0.54, 0.8
_SENTENCE = 16
"""The letters that a column of sentences needs to be read."""
_NAME = 12
"""The letters that a name needs, where it may break anywhere."""


def fit_tables(page: str) -> str:
    return _TABLE.sub(lambda table: _fitted(table[1]), page)


def _fitted(table: str) -> str:
    rows = [_CELL.findall(row) for row in _ROW.findall(table)]
    names = [escape(_text(content)) for _, _, content in rows[0]] if rows and "<thead>" in table else []
    columns = zip_longest(*([_letters(*cell) for cell in row] for row in rows), fillvalue=0)
    width = sum(max(column) * _REM_PER_LETTER + _REM_PER_COLUMN for column in columns)

    def named(row: re.Match[str]) -> str:
        column = iter(names)

        def cell(found: re.Match[str]) -> str:
            tag, attributes, content = found.groups()
            name = next(column, "")
            return f'<td{attributes} data-label="{name}">{content}</td>' if tag == "td" else found[0]

        return _CELL.sub(cell, row[0])

    return f'<div class="scroll" style="--needs: {width:.1f}rem"{_ROW.sub(named, table)}'


def _text(content: str) -> str:
    return Markup(content).striptags()


def _letters(tag: str, attributes: str, content: str) -> int:
    """The narrowest that a cell can be. A figure keeps each of its lines whole."""
    classes = " ".join(_CLASSES.findall(attributes)).split()
    lines = [_text(line) for line in re.split(r"\n|<br>", content)]
    if tag == "td" and "n" in classes and "wraps" not in classes:
        return max(map(len, lines))
    word = max(map(len, " ".join(lines).split()), default=0)
    if "anywhere" in classes:
        return min(word, _NAME)
    return word if "n" in classes else max(word, min(max(map(len, lines)), _SENTENCE))
