from . import address
from .formula import RefError, evaluate
from .rewrite import moving, rewrite, shifting


class Workbook:
    def __init__(self, *sheets):
        self._sheets = {name.lower(): {} for name in sheets}
        self._names = {}
        self._values = {}

    def set(self, sheet, cell, content):
        self._sheets[sheet.lower()][address.cell(cell)] = content
        self._values.clear()

    def get(self, sheet, cell):
        """Return the cell as typed, or None."""
        return self._sheets[sheet.lower()].get(address.cell(cell))

    def define(self, name, reference):
        self._names[name.lower()] = reference
        self._values.clear()

    def definition(self, name):
        return self._names[name.lower()]

    def value(self, sheet, cell):
        """Return the cell's value: 0 if empty, "#REF!" if it rests on a lost reference."""
        try:
            return self._value(sheet.lower(), address.cell(cell))
        except RefError:
            return "#REF!"

    def insert(self, sheet, axis, at, count=1):
        self._apply(sheet.lower(), shifting(axis, at, count, deleting=False))

    def delete(self, sheet, axis, at, count=1):
        self._apply(sheet.lower(), shifting(axis, at, count, deleting=True))

    def move(self, sheet, block, to):
        self._apply(sheet.lower(), moving(address.area(block), address.cell(to)))

    def _apply(self, sheet, edit):
        moved = [(edit(place * 2), content) for place, content in self._sheets[sheet].items()]
        self._sheets[sheet] = {area[:2]: content for area, content in moved if area}
        for home, cells in self._sheets.items():
            for place, content in cells.items():
                if isinstance(content, str) and content.startswith("="):
                    cells[place] = rewrite(content, home, sheet, edit)
        self._names = {name: rewrite(text, None, sheet, edit) for name, text in self._names.items()}
        self._values.clear()

    def _value(self, sheet, place):
        content = self._sheets[sheet].get(place, 0)
        if not (isinstance(content, str) and content.startswith("=")):
            return content
        if (sheet, place) not in self._values:
            self._values[sheet, place] = evaluate(content[1:], lambda *token: self._lookup(sheet, *token))
        return self._values[sheet, place]

    def _lookup(self, sheet, kind, word):
        reference = self.definition(word) if kind == "name" else word
        if reference == "#REF!":
            raise RefError
        prefix, _, cells = reference.rpartition("!")
        sheet = address.sheet_key(prefix) or sheet
        left, top, right, bottom = address.area(cells)
        return [self._value(sheet, (c, r)) for r in range(top, bottom + 1) for c in range(left, right + 1)]
