"""Figures for the shop's owner."""

from collections import Counter

from . import money

SORT_FIELDS = {"sku": "sku", "price": "price", "weight": "weight_grams"}


def product_rows(catalog, sort="sku"):
    products = sorted(catalog.products.values(), key=lambda p: getattr(p, SORT_FIELDS[sort]))
    return [(p.sku, money.format_amount(p.price), f"{p.weight_grams} g") for p in products]


def units_sold(shop):
    sold = Counter()
    for order in shop.orders.values():
        if order.status != "cancelled":
            for line in order.quote.lines:
                sold[line.sku] += line.quantity
    return dict(sold)


def spend_by_customer(shop):
    spent = Counter()
    for order in shop.orders.values():
        if order.status != "cancelled":
            spent[order.customer] += order.quote.total
    return dict(spent)


def low_stock(shop, below):
    return sorted(sku for sku in shop.catalog.products if shop.inventory.available(sku) < below)


def trial_balance(shop):
    return {
        account: money.format_amount(shop.ledger.balance(account))
        for account in ("cash", "sales", "tax", "shipping")
    }
