import unicodedata

from .reflow import reflow
from .row import Row, width


def _check(columns, rows):
    if columns < 2 or rows < 1:
        raise ValueError("screen is too small")


class Screen:
    def __init__(self, columns, rows):
        _check(columns, rows)
        self.columns, self.rows = columns, rows
        self._history = []
        self._grid = [Row() for _ in range(rows)]
        self._y = self._x = 0

    @property
    def cursor(self):
        return self._y, self._x

    def display(self):
        return [row.text() for row in self._grid]

    def history(self):
        return [row.text() for row in self._history]

    def feed(self, text):
        for character in text:
            if character == "\r":
                self._x = 0
            elif character == "\n":
                self._newline()
            elif character == "\t":
                self._x = max(self._x, min(self._x // 8 * 8 + 8, self.columns - 1))
            else:
                self._print(character)

    def _newline(self):
        self._x = 0
        if self._y == self.rows - 1:
            self._history.append(self._grid.pop(0))
            self._grid.append(Row())
        else:
            self._y += 1

    def _print(self, character):
        row = self._grid[self._y]
        if unicodedata.combining(character):
            row.combine(self._x - 1, character)
            return
        if self._x + width(character) > self.columns:
            if self._x < self.columns:
                row.pad(self._x)
            row.continued = True
            self._newline()
        self._grid[self._y].put(self._x, character)
        self._x += width(character)

    def resize(self, columns, rows):
        _check(columns, rows)
        laid, y, self._x = reflow(self._history + self._grid, len(self._history) + self._y, self._x, columns)
        top = min(y, max(0, len(laid) - rows))
        self.columns, self.rows, self._y = columns, rows, y - top
        self._history = laid[:top]
        self._grid = (laid[top:] + [Row() for _ in range(rows)])[:rows]
        self._grid[-1].continued = False
