from dataclasses import asdict, replace

from .book import Live, Side


def _triggers(order, price):
    return price is not None and (price >= order.stop if order.side == "buy" else price <= order.stop)


class Engine:
    def __init__(self):
        self._sides = {name: Side(name) for name in ("buy", "sell")}
        self._used = set()
        self._waiting = {}
        self._latest = None

    def depth(self, side):
        book = self._sides[side]
        return [(price, sum(o.showing for o in book.levels[price])) for price in book.prices()]

    def _resting(self, id):
        return self._sides["buy"].find(id) or self._sides["sell"].find(id)

    def cancel(self, id):
        if order := self._resting(id):
            self._sides[order.side].remove(order)
            return True
        return self._waiting.pop(id, None) is not None

    def amend(self, id, price, quantity):
        order = self._resting(id)
        if order is None:
            raise KeyError(id)
        if quantity < 1:
            raise ValueError("quantity must be positive")
        if price == order.price and quantity <= order.quantity:
            order.quantity, order.showing = quantity, min(order.showing, quantity)
            return []
        self.cancel(id)
        return self._run(replace(order, price=price, quantity=quantity))

    def submit(self, order):
        if order.id in self._used or order.quantity < 1 or (order.display is not None and order.display < 1):
            raise ValueError("used id, or bad quantity or display")
        self._used.add(order.id)
        order = Live(**asdict(order))
        if order.stop is not None and not _triggers(order, self._latest):
            self._waiting[order.id] = order
            return []
        return self._run(order)

    def _run(self, first):
        queue, result = [first], []
        for order in queue:
            book = self._sides["sell" if order.side == "buy" else "buy"]
            if order.tif == "FOK":
                trial = replace(order)
                book.copy().match(trial)
                if trial.quantity:
                    continue
            trades, may_rest = book.match(order)
            if may_rest and order.quantity:
                self._sides[order.side].add(order)
            for trade in trades:
                self._latest = trade.price
                due = [id for id, stop in self._waiting.items() if _triggers(stop, trade.price)]
                queue.extend(self._waiting.pop(id) for id in due)
            result += trades
        return result
