"""What to order from suppliers."""

from .errors import InvalidInput


def suggest(shop, rules, incoming=None):
    wanted = []
    for sku, (minimum, target, case) in rules.items():
        shop.catalog.get(sku)
        if case < 1 or target < minimum:
            raise InvalidInput(f"bad rule for {sku}")
        position = shop.inventory.avail(sku) + (incoming or {}).get(sku, 0)
        if position < minimum:
            wanted.append((position, sku, -((position - target) // case) * case))
    return [(sku, units) for _, sku, units in sorted(wanted)]
