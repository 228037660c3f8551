"""Stock on the shelf, and the part of it that is promised to orders."""

from collections import Counter

from .errors import OutOfStock


class Inventory:
    def __init__(self, on_hand=()):
        self.on_hand = Counter(dict(on_hand))
        self.reserved = {}

    def available(self, sku):
        return self.on_hand[sku] - sum(items.get(sku, 0) for items in self.reserved.values())

    def reserve(self, order_id, items):
        for sku, quantity in items.items():
            if quantity > self.available(sku):
                raise OutOfStock(f"{sku}: only {self.available(sku)} available")
        self.reserved[order_id] = dict(items)

    def release(self, order_id):
        self.reserved.pop(order_id, None)

    def dispatch(self, order_id):
        self.on_hand.subtract(self.reserved.pop(order_id))
