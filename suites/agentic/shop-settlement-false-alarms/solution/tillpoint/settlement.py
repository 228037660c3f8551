"""Compares the provider's nightly file with our books."""

import re
from collections import Counter

from .money import parse_amount


def totals(rows):
    """Return the cents that the provider moved for each order."""
    moved, seen = Counter(), set()
    for row in rows:
        if not row.strip():
            continue
        event, order_id, kind, amount = row.strip().split(";")
        cents = parse_amount(amount)
        # A hold only reserves money on the card; its charge follows as another event.
        if event in seen or kind == "hold":
            continue
        seen.add(event)
        moved[re.sub(r"/\d+$", "", order_id)] += cents
    return moved


def reconcile(ledger, rows):
    """Return {order id: provider's cents less ours} for the orders that differ."""
    moved = totals(rows)
    order_ids = set(moved) | {entry.order_id for entry in ledger.entries}
    gaps = {key: moved[key] - ledger.bal("cash", key) for key in sorted(order_ids)}
    return {key: gap for key, gap in gaps.items() if gap}
