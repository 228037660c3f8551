"""A table as users save it: CSV with any usual separator, JSON lines, JSON or a DataFrame.

Nothing here knows what the columns mean. The caller names its fields, and their other names:

>>> table = read_table(Path("bill.csv"), {"day": ["date"], "cost_usd": ["cost amount", "total"]})
>>> table.require("day", "cost_usd")
>>> pd.DataFrame({"day": table.dates("day"), "cost_usd": table.numbers("cost_usd")})
"""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from tarebench.core.errors import InputError, suggest
from tarebench.importers import records
from tarebench.importers.cells import Table
from tarebench.importers.files import MAX_LINES, UTF8, Document, Records, read_contents

MAX_ROWS = 1_000_000
MAX_ROW_CHARACTERS = 1 << 20
MAX_COLUMNS = 2000
HEADER_WITHIN = 50

Aliases = Mapping[str, Sequence[str]]
"""For each field, its other names, likeliest first. Names in one string rank alike, and below the field's
own. If two columns of the best rank differ, the user has to choose."""

_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n)|[^\r\n]+")
_SPLIT = re.compile(r"\$?\d+;\d+")
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.I)


@dataclass(frozen=True)
class Format:
    """The user's description of a table."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds each field. An empty name leaves the field out."""
    decimal: str | None = None
    encoding: str = UTF8
    shared: bool = False
    """Whether `columns` is for several files. One that this file lacks is then listed in `Table.lacking`."""


def read_table(source: Path | pd.DataFrame, aliases: Aliases, form: Format | None = None) -> Table:
    form = form or Format()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, aliases, form)
    return from_contents(read_contents(source, form.encoding), str(source), aliases, form)


def from_contents(contents: str | Document | Records, name: str, aliases: Aliases, form: Format) -> Table:
    if isinstance(contents, str):
        return _from_delimited(contents, name, aliases, form)
    if isinstance(contents, Document):
        wanted = _wanted(aliases, form)
        items = records.items(contents.data, lambda key: spelling(key) in wanted)
        return _from_records(enumerate(items, 1), name, "item", aliases, form)
    return _from_records(contents, name, "line", aliases, form)


@lru_cache(maxsize=4096)
def spelling(name: str) -> str:
    """`Cost (USD)`, `costUsd` and `cost_usd` are one name. `Cost (€)` is not `cost`."""
    return re.sub(r"[^\w€£¥₹%]|_", "", name.casefold())


def _wanted(aliases: Aliases, form: Format) -> dict[str, str]:
    """The field that each spelling could be."""
    if unknown := sorted(form.columns.keys() - aliases.keys()):
        raise InputError(f"--column: there is no field {unknown[0]!r}. {suggest(unknown[0], aliases)}")
    names = {n: key for key, ranks in aliases.items() for n in (key, *" ".join(ranks).split())}
    return {spelling(n): key for n, key in (names | {n: key for key, n in form.columns.items() if n}).items()}


def _lines(text: str, name: str) -> Iterator[str]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        if line.end() - line.start() > MAX_ROW_CHARACTERS:
            raise _too_long(name, number)
        if number > MAX_LINES:
            raise InputError(f"{name} is over the limit of {MAX_LINES:,} lines.")
        yield line[0]


def _too_long(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: a row may hold at most {MAX_ROW_CHARACTERS:,} characters.")


def _check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(f"{name} is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns.")


def _find_header(text: str, name: str, wanted: Mapping[str, str]) -> tuple[str, int]:
    """The separator and the number of lines above the header: those under which most fields are known."""
    lines = list(islice(_lines(text, name), HEADER_WITHIN))
    if "\0" in "".join(lines):
        raise InputError(f"{name} holds NUL characters. Save it as UTF-8 text, or try --encoding utf-16.")

    def merit(choice: tuple[str, int]) -> tuple[int, bool, int]:
        rest = lines[choice[1] : choice[1] + 3]
        try:
            cells = next(csv.reader(rest, delimiter=choice[0], skipinitialspace=True))
        except csv.Error:
            cells = []
        known = {wanted.get(spelling(cell)) for cell in cells[:MAX_COLUMNS]} - {None}
        return len(known), sum(map(bool, cells)) > 1, -choice[1]

    return max(((mark, top) for top in range(len(lines)) for mark in ",;\t|"), key=merit, default=(",", 0))


def _cells(text: str, name: str, separator: str, above: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds something, with the line on which it starts."""
    lines = islice(_lines(text, name), above, None)
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), above + 1
    try:
        for cells in reader:
            if len(joined := "".join(cells)) > MAX_ROW_CHARACTERS:
                raise _too_long(name, start)
            if joined.strip().strip("-:= "):
                yield start, [cell.strip() for cell in cells]
            start = above + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise _too_long(name, start) from None
        raise InputError(f"{name}, line {start}: a quotation mark is stray or not closed.") from None


def _from_delimited(text: str, name: str, aliases: Aliases, form: Format) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    wanted = _wanted(aliases, form)
    separator, above = _find_header(text, name, wanted)
    rows = _cells(text, name, separator, above)
    _, header = next(rows, (0, [""]))
    width = max((index + 1 for index, cell in enumerate(header) if cell), default=0)
    keep = [index for index, cell in enumerate(header) if spelling(cell) in wanted]
    kept: dict[int, list[str]] = {}
    footer: dict[int, str] = {}
    usual = split = 0
    costs = [i for i in keep if wanted[spelling(header[i])] == "cost_usd" and i + 1 not in keep]
    costs = [i for i in costs if i + 1 < width and "cost" not in header[i + 1].casefold()]
    for line, cells in rows:
        _check_size(name, len(kept) + 1, width)
        filled = [cell for cell in cells if cell]
        if not filled or cells == header or (len(filled) == 1 and filled[0].startswith("#")):
            continue
        if any(cells[width:]):
            raise InputError(
                f"{name}, line {line} has more cells than the header's {width}. "
                f"Put quotation marks around a cell that holds {separator!r}, such as a decimal comma."
            )
        if len(filled) == 1 < usual or (len(filled) < usual and _TOTAL.fullmatch(filled[0])):
            footer[line] = filled[0]
        else:
            footer, usual = {}, len(filled)
        split += any(_SPLIT.fullmatch(";".join(cells[i : i + 2])) for i in costs)
        kept[line] = [cells[index] if index < len(cells) else "" for index in keep]
    for line in footer:
        del kept[line]
    # The fraction falls into a spare column, such as empty notes, so no row is too long.
    if separator == "," and not form.decimal and split > len(kept) / 2:
        raise InputError(
            f"{name}: the costs are whole numbers with digits in the next cell, as if a decimal comma had "
            "split them. Put quotation marks around each cost, or if they are whole, give --decimal ."
        )
    frame = pd.DataFrame(list(kept.values()), list(kept), [header[index] for index in keep], dtype=object)
    table = _table(frame, header, name, "line", aliases, form, points=separator == ",")
    for line, cell in islice(footer.items(), 5):
        table.notes.append(f"{name}, line {line} ({cell[:40]!r}) was left out as a total or a footnote.")
    return table


def _from_records(items: Records, name: str, unit: str, aliases: Aliases, form: Format) -> Table:
    wanted = _wanted(aliases, form)
    header: dict[str, str] = {}
    kept: dict[int, dict[str, Any]] = {}
    for seen, (number, record) in enumerate(items, 1):
        if not isinstance(record, dict):
            raise InputError(f"{name}, {unit} {number} is not a JSON object.")
        _check_size(name, seen, 0)
        row: dict[str, Any] = {}
        for key, value in records.flat(record):
            # Nested objects may have keys without end, such as the names of tests.
            if (spelt := spelling(key)) in wanted:
                value = records.cell(value)
                if row.setdefault(header.setdefault(spelt, key), value) is not value:
                    raise InputError(f"{name}, {unit} {number} has the key {key!r} in two spellings.")
            elif len(header) < MAX_COLUMNS:
                header.setdefault(spelt, key)
        if record:
            kept[number] = row
    frame = pd.DataFrame(list(kept.values()), list(kept), dtype=object)
    return _table(frame, list(header.values()), name, unit, aliases, form, points=True)


def _from_frame(rows: pd.DataFrame, aliases: Aliases, form: Format) -> Table:
    name, wanted = "The DataFrame", _wanted(aliases, form)
    _check_size(name, *rows.shape)
    levels = [level for level in rows.index.names if level is not None and level not in rows.columns]
    rows = (rows.reset_index(levels) if levels else rows).rename(columns=str)
    frame = rows.loc[:, [spelling(column) in wanted for column in rows.columns]].astype(object)
    frame = frame.set_axis(range(1, len(frame) + 1))
    frame = frame[(frame.notna() & (frame.fillna("") != "")).any(axis=1)] if frame.shape[1] else frame
    return _table(frame, list(rows.columns), name, "row", aliases, form, points=True)


def _table(
    frame: pd.DataFrame, header: list[str], name: str, unit: str, aliases: Aliases, form: Format, points: bool
) -> Table:
    if not len(frame):
        raise InputError(f"{name} holds no rows.")
    header = [cell for cell in header if cell]
    taken = {spelling(column) for column in form.columns.values()}
    found: dict[str, pd.Series[Any]] = {}
    lacking = {
        key: f"{name} has no column {asked!r}. {suggest(asked, header)}"
        for key, asked in form.columns.items()
        if asked and spelling(asked) not in map(spelling, frame.columns)
    }
    if lacking and not form.shared:
        raise InputError(next(iter(lacking.values())))
    for key, others in aliases.items():
        ranks = [set(map(spelling, rank.split())) - taken for rank in (key, *others)]
        if key in form.columns and key not in lacking:
            ranks = [{spelling(form.columns[key])}]
        for rank in ranks:
            if columns := [
                frame.iloc[:, i] for i, cell in enumerate(frame.columns) if spelling(cell) in rank
            ]:
                found[key] = _one(columns, key, name)
                break
    chosen = frozenset(form.columns.keys() - lacking.keys())
    return Table(name, unit, frame.index, found, header, chosen, form.decimal, points, lacking=lacking)


def _one(columns: "list[pd.Series[Any]]", key: str, name: str) -> "pd.Series[Any]":
    first, *others = columns
    other = next((other for other in others if not other.equals(first)), None)
    if other is None:
        return first
    if spelling(str(other.name)) == spelling(str(first.name)):
        raise InputError(f"{name}: the column {first.name!r} appears twice. Remove or rename one.")
    raise InputError(
        f"{name}: both {first.name!r} and {other.name!r} could be {key}. "
        f"Choose one, as in --column {key}={first.name}."
    )
