class Row:
    def __init__(self):
        self.cells = []

    def put(self, column, character):
        self.cells += [None] * (column + 1 - len(self.cells))
        self.cells[column] = character

    def text(self):
        return "".join(cell or " " for cell in self.cells)
