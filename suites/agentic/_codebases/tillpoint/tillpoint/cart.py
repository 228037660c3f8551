"""What a customer means to buy, in the order they picked it."""

from .errors import InvalidInput


class Cart:
    def __init__(self, items=()):
        self.items = {}
        for sku, quantity in dict(items).items():
            self.add(sku, quantity)

    def add(self, sku, quantity=1):
        if type(quantity) is not int or quantity < 1:
            raise InvalidInput(f"bad quantity for {sku}: {quantity!r}")
        self.items[sku] = self.items.get(sku, 0) + quantity

    def remove(self, sku):
        self.items.pop(sku, None)
