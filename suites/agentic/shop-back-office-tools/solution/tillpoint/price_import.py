"""Bulk price changes from a CSV file."""

import csv
import io
import re
from dataclasses import replace

from .errors import InvalidInput, ShopError
from .money import parse_amount, percent_of


def _new_price(old, cell):
    if match := re.fullmatch(r"([+-])(\d+)%", cell):
        change = percent_of(old, int(match[2]) * 100)
        new = old + change if match[1] == "+" else old - change
    else:
        new = parse_amount(cell)
    if new <= 0:
        raise InvalidInput("the price must be above zero")
    return new


def apply(catalog, text):
    reader = csv.reader(io.StringIO(text.removeprefix("\ufeff")))
    header = [cell.strip().lower() for cell in next(reader, [])]
    if not {"sku", "price"} <= set(header):
        raise InvalidInput("line 1: needs the columns sku and price")
    changes, seen, problems = {}, set(), []
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if not any(cells):
            continue
        row = dict(zip(header, cells))
        sku = row.get("sku", "")
        try:
            if sku in seen:
                raise InvalidInput(f"{sku} is repeated")
            seen.add(sku)
            old = catalog.get(sku).price
            new = _new_price(old, row.get("price", ""))
            if new != old:
                changes[sku] = (old, new)
        except ShopError as error:
            problems.append(f"line {reader.line_num}: {error}")
    if problems:
        raise InvalidInput("; ".join(problems))
    for sku, (_, new) in changes.items():
        catalog.products[sku] = replace(catalog.get(sku), price=new)
    return changes
