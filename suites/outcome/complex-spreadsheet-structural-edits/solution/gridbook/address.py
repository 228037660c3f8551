import re


def column_number(letters):
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - 64
    return number


def cell(text):
    """Return (column, row) of an address such as $B$2."""
    letters, digits = re.fullmatch(r"\$?([A-Za-z]+)\$?(\d+)", text).groups()
    return column_number(letters), int(digits)


def area(text):
    """Return (left, top, right, bottom) of a cell or range."""
    columns, rows = zip(*map(cell, text.split(":")))
    return min(columns), min(rows), max(columns), max(rows)


def sheet_key(prefix):
    return (prefix[1:-1].replace("''", "'") if prefix.startswith("'") else prefix).lower()
