from .row import PADDING, TAIL, Row, width


def _lines(rows, y, x):
    """Yield (characters, index of the cursor or None) for each line."""
    line, cursor = [], None
    for number, row in enumerate(rows):
        cells = row.cells
        if number == y:
            cells = cells + [None] * (x - len(cells))
            column = x - (cells[x : x + 1] == [TAIL])
            cursor = len(line) + sum(cell not in (PADDING, TAIL) for cell in cells[:column])
        line += [cell for cell in cells if cell not in (PADDING, TAIL)]
        if not row.continued or number == len(rows) - 1:
            while len(line) > (cursor or 0) and line[-1] is None:
                line.pop()
            yield [cell or " " for cell in line], cursor
            line, cursor = [], None


def reflow(rows, y, x, columns):
    """Return the rows at a new width, and the cursor's place in them."""
    lines = list(_lines(rows, y, x))
    while lines[-1] == ([], None):
        lines.pop()
    result = []
    for line, cursor in lines:
        result.append(Row())
        column = 0
        for index, character in enumerate(line):
            if column + width(character) > columns:
                if column < columns:
                    result[-1].pad(column)
                result[-1].continued = True
                result.append(Row())
                column = 0
            if index == cursor:
                y, x = len(result) - 1, column
            result[-1].put(column, character)
            column += width(character)
        if cursor == len(line):
            y, x = len(result) - 1, column
    return result, y, x
