"""A table and its output formats."""

import csv
import io

from .cells import is_numeric, show


class Table:
    def __init__(self, headers, rows=()):
        self.headers = list(headers)
        if len(set(self.headers)) != len(self.headers):
            raise ValueError("headers must differ")
        self.rows = []
        for row in rows:
            self.add(row)

    def add(self, row):
        if len(row) != len(self.headers):
            raise ValueError(f"expected {len(self.headers)} cells, got {len(row)}")
        self.rows.append(list(row))

    def column(self, header):
        index = self.headers.index(header)
        return [row[index] for row in self.rows]

    def sorted_by(self, header):
        """Return a sorted copy, with empty cells last."""
        index = self.headers.index(header)
        rows = sorted(self.rows, key=lambda row: (row[index] is None, row[index]))
        return Table(self.headers, rows)

    def select(self, *headers):
        """Return a copy with only these columns."""
        return Table(headers, zip(*(self.column(header) for header in headers)))

    def where(self, header, value):
        """Return a copy with only the rows that hold this value."""
        index = self.headers.index(header)
        return Table(self.headers, [row for row in self.rows if row[index] == value])

    def _shown(self):
        return [self.headers, *([show(value) for value in row] for row in self.rows)]

    def text(self):
        grid = self._shown()
        widths = [max(map(len, column)) for column in zip(*grid)]
        right = [is_numeric(self.column(header)) for header in self.headers]
        lines = []
        for row in grid:
            cells = []
            for cell, width, numeric in zip(row, widths, right):
                cells.append(cell.rjust(width) if numeric else cell.ljust(width))
            lines.append("  ".join(cells).rstrip())
        return "\n".join(lines)

    def csv(self):
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self._shown())
        return out.getvalue()
