"""Figures for the shop's owner."""

from collections import Counter

from . import money

SORT_FIELDS = {"sku": "sku", "price": "price", "weight": "wt"}


def product_rows(catalog, sort="sku"):
    products = sorted(catalog.products.values(), key=lambda p: getattr(p, SORT_FIELDS[sort]))
    return [(p.sku, money.fmt(p.price), f"{p.wt} g") for p in products]


def units_sold(shop):
    sold = Counter()
    for order in shop.orders.values():
        if order.status != "cancelled":
            for line in order.quote.lines:
                sold[line.sku] += line.quantity - order.returned[line.sku]
    return dict(+sold)


def spend_by_customer(shop):
    spent = Counter()
    for order in shop.orders.values():
        if order.status != "cancelled":
            spent[order.customer] += shop.ledger.bal("cash", order.id)
    return dict(+spent)


def low_stock(shop, below):
    return sorted(sku for sku in shop.catalog.products if shop.inventory.avail(sku) < below)


def trial_balance(shop):
    return {
        account: money.fmt(shop.ledger.bal(account))
        for account in ("cash", "sales", "tax", "shipping")
    }
