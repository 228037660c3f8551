import unicodedata

TAIL = ""  # the right half of a wide character
PADDING = object()


def width(character):
    return 2 if unicodedata.east_asian_width(character[0]) in ("W", "F") else 1


class Row:
    def __init__(self):
        self.cells = []  # None is a cell never written
        self.continued = False

    def _write(self, column, new):
        end = column + len(new)
        self.cells += [None] * (end - len(self.cells))
        if self.cells[column] == TAIL:
            self.cells[column - 1] = " "
        if self.cells[end : end + 1] == [TAIL]:
            self.cells[end] = " "
        self.cells[column:end] = new

    def put(self, column, character):
        self._write(column, [character] + [TAIL] * (width(character) - 1))

    def pad(self, column):
        self._write(column, [PADDING])

    def combine(self, column, mark):
        if 0 <= column < len(self.cells):
            column -= self.cells[column] == TAIL
            if isinstance(self.cells[column], str):
                self.cells[column] += mark

    def text(self):
        cells = [cell for cell in self.cells if cell is not PADDING]
        while cells and cells[-1] is None:
            cells.pop()
        return "".join(" " if cell is None else cell for cell in cells)
