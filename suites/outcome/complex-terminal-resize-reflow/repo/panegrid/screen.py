from .row import Row


class Screen:
    def __init__(self, columns, rows):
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
        if self._x == self.columns:
            self._newline()
        self._grid[self._y].put(self._x, character)
        self._x += 1

    def resize(self, columns, rows):
        self.columns, self.rows = columns, rows
        self._grid = (self._grid + [Row() for _ in range(rows)])[:rows]
        for row in self._grid:
            del row.cells[columns:]
        self._y, self._x = min(self._y, rows - 1), min(self._x, columns)
