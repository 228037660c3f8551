from collections import deque


class Side:
    """The resting orders of one side."""

    def __init__(self, name):
        self.sign = -1 if name == "buy" else 1
        self.levels = {}

    def prices(self):
        return sorted(self.levels, key=lambda price: self.sign * price)

    def add(self, order):
        self.levels.setdefault(order.price, deque()).append(order)

    def remove(self, order):
        self.levels[order.price].remove(order)
        if not self.levels[order.price]:
            del self.levels[order.price]

    def find(self, id):
        return next((o for level in self.levels.values() for o in level if o.id == id), None)
