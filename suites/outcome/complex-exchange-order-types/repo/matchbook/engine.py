from .book import Side
from .orders import Trade


class Engine:
    def __init__(self):
        self._sides = {name: Side(name) for name in ("buy", "sell")}

    def depth(self, side):
        book = self._sides[side]
        return [(price, sum(o.quantity for o in book.levels[price])) for price in book.prices()]

    def cancel(self, id):
        for book in self._sides.values():
            if order := book.find(id):
                book.remove(order)
                return True
        return False

    def submit(self, order):
        book = self._sides["sell" if order.side == "buy" else "buy"]
        trades = []
        while order.quantity and book.levels:
            price = book.prices()[0]
            if book.sign * price > book.sign * order.price:
                break
            maker = book.levels[price][0]
            quantity = min(order.quantity, maker.quantity)
            order.quantity -= quantity
            maker.quantity -= quantity
            trades.append(Trade(order.id, maker.id, price, quantity))
            if not maker.quantity:
                book.remove(maker)
        if order.quantity:
            self._sides[order.side].add(order)
        return trades
