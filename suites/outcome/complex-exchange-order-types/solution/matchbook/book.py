from collections import deque
from dataclasses import dataclass, replace

from .orders import Order, Trade


@dataclass
class Live(Order):
    """The engine's own copy of an order."""

    showing: int = 0


class Side:
    """The resting orders of one side."""

    def __init__(self, name):
        self.sign = -1 if name == "buy" else 1
        self.levels = {}

    def prices(self):
        return sorted(self.levels, key=lambda price: self.sign * price)

    def copy(self):
        other = Side("buy" if self.sign < 0 else "sell")
        other.levels = {price: deque(map(replace, level)) for price, level in self.levels.items()}
        return other

    def match(self, taker):
        """Return the trades, and whether the taker's remainder may rest."""
        trades = []
        while taker.quantity and self.levels:
            price = self.prices()[0]
            if taker.price is not None and self.sign * price > self.sign * taker.price:
                break
            maker = self.levels[price][0]
            if maker.owner == taker.owner:
                if taker.stp == "cancel_taker":
                    return trades, False
                self.remove(maker)
                continue
            quantity = min(taker.quantity, maker.showing)
            taker.quantity -= quantity
            maker.quantity -= quantity
            maker.showing -= quantity
            trades.append(Trade(taker.id, maker.id, price, quantity))
            if not maker.showing:
                self.remove(maker)
                if maker.quantity:
                    self.add(maker)
        return trades, taker.price is not None and taker.tif == "GTC"

    def add(self, order):
        order.showing = min(order.quantity, order.display or order.quantity)
        self.levels.setdefault(order.price, deque()).append(order)

    def remove(self, order):
        self.levels[order.price].remove(order)
        if not self.levels[order.price]:
            del self.levels[order.price]

    def find(self, id):
        return next((o for level in self.levels.values() for o in level if o.id == id), None)
