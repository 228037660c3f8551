"""Tax owed, by country and rate."""

from .money import fmt
from .tax import rate_for


def summary(shop):
    sums = {}
    for order in shop.orders.values():
        if order.status == "cancelled":
            continue
        country = order.quote.country
        for line in order.quote.lines:
            key = country, rate_for(country, shop.catalog.get(line.sku).tax_class)
            net, tax = sums.get(key, (0, 0))
            sums[key] = net + line.net, tax + line.tax
    return sorted(key + value for key, value in sums.items())


def to_csv(shop):
    rows = summary(shop)
    lines = [f"{country},{rate / 100:g}%,{fmt(net)},{fmt(tax)}" for country, rate, net, tax in rows]
    total = f"total,,{fmt(sum(row[2] for row in rows))},{fmt(sum(row[3] for row in rows))}"
    return "\n".join(["country,rate,net,tax", *lines, total, ""])
