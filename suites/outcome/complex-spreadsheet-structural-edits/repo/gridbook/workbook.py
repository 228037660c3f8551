from . import address
from .formula import RefError, evaluate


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

    def _value(self, sheet, place):
        content = self._sheets[sheet].get(place, 0)
        if not (isinstance(content, str) and content.startswith("=")):
            return content
        if (sheet, place) not in self._values:
            self._values[sheet, place] = evaluate(content[1:], lambda *token: self._lookup(sheet, *token))
        return self._values[sheet, place]

    def _lookup(self, sheet, kind, word):
        prefix, _, cells = (self.definition(word) if kind == "name" else word).rpartition("!")
        if prefix:
            sheet = (prefix[1:-1].replace("''", "'") if prefix[0] == "'" else prefix).lower()
        left, top, right, bottom = address.area(cells)
        return [self._value(sheet, (c, r)) for r in range(top, bottom + 1) for c in range(left, right + 1)]
