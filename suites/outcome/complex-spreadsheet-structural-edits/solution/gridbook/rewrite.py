"""An edit is a function from an area to its new area, or to None when it is gone."""

import re

from . import address
from .formula import TOKEN


def shifting(axis, at, count, deleting):
    if axis not in ("col", "row") or at < 1 or count < 1:
        raise ValueError("bad axis, position or count")
    index = int(axis == "row")

    def edit(area):
        low, high = area[index::2]
        if deleting:
            low -= min(count, max(0, low - at))
            high -= min(count, max(0, high - at + 1))
        else:
            low, high = (n + count if n >= at else n for n in (low, high))
        new = list(area)
        new[index::2] = low, high
        return tuple(new) if low <= high else None

    return edit


def moving(block, to):
    def inside(a, b):
        return b[0] <= a[0] and b[1] <= a[1] and a[2] <= b[2] and a[3] <= b[3]

    def moved(area):
        return tuple(n + to[i % 2] - block[i % 2] for i, n in enumerate(area))

    def edit(area):
        if inside(area, block):
            return moved(area)
        return None if inside(area, moved(block)) else area

    return edit


def _letters(number):
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def rewrite(text, home, sheet, edit):
    """Apply an edit of `sheet` to the references in a formula that lives on `home`."""

    def token(match):
        if match.lastgroup != "ref":
            return match[0]
        prefix, bang, cells = match[0].rpartition("!")
        if (address.sheet_key(prefix) or home) != sheet:
            return match[0]
        old = address.area(cells)
        new = edit(old)
        if new is None:
            return "#REF!"

        def part(found):
            is_row = found[0].isdigit()
            was = int(found[0]) if is_row else address.column_number(found[0])
            now = new[is_row] if was == old[is_row] else new[is_row + 2]
            return found[0] if now == was else str(now) if is_row else _letters(now)

        return prefix + bang + re.sub(r"[A-Za-z]+|\d+", part, cells)

    return TOKEN.sub(token, text)
