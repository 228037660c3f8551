"""Stock levels and reservations."""

from collections import Counter

from .errors import Shortage


def _check_quantity(quantity):
    if quantity < 1:
        raise ValueError("quantity must be at least 1")


class Stock:
    def __init__(self, **levels):
        self._on_hand = Counter()
        self._orders = {}
        for sku, quantity in levels.items():
            self.receive(sku, quantity)

    def receive(self, sku, quantity):
        _check_quantity(quantity)
        self._on_hand[sku] += quantity

    def on_hand(self, sku):
        return self._on_hand[sku]

    def held(self, sku):
        return sum(order.get(sku, 0) for order in self._orders.values())

    def available(self, sku):
        return self.on_hand(sku) - self.held(sku)

    def reserve(self, order_id, sku, quantity):
        """Hold goods for an order, adding to what it already holds."""
        _check_quantity(quantity)
        lacking = quantity - self.available(sku)
        if lacking > 0:
            raise Shortage({sku: lacking})
        self._orders.setdefault(order_id, Counter())[sku] += quantity

    def release(self, order_id):
        """Give an order's goods back. An unknown order is ignored."""
        self._orders.pop(order_id, None)

    def ship(self, order_id):
        """Take an order's goods out of the warehouse and return them."""
        order = self._orders.pop(order_id)
        self._on_hand.subtract(order)
        return dict(order)

    def write_off(self, sku, quantity):
        """Remove damaged goods that no order holds."""
        _check_quantity(quantity)
        lacking = quantity - self.available(sku)
        if lacking > 0:
            raise Shortage({sku: lacking})
        self._on_hand[sku] -= quantity

    def low(self, threshold):
        """List the SKUs with fewer than `threshold` units available."""
        return sorted(sku for sku in self._on_hand if self.available(sku) < threshold)

    def reserve_order(self, order_id, lines):
        """Hold every line of a new order, or nothing."""
        if order_id in self._orders:
            raise ValueError(f"order {order_id} already holds a reservation")
        wanted = Counter()
        for sku, quantity in lines:
            _check_quantity(quantity)
            wanted[sku] += quantity
        if not wanted:
            raise ValueError("the order is empty")
        missing = {s: n - self.available(s) for s, n in wanted.items() if n > self.available(s)}
        if missing:
            raise Shortage(missing)
        self._orders[order_id] = wanted
