"""The life of an order."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

from .errors import InvalidInput, NotFound, ShopError, StateError
from .ledger import Ledger
from .pricing import Quote, quote


@dataclass
class Order:
    id: str
    customer: str
    quote: Quote
    card: str
    charge_id: str
    status: str = "paid"
    returned: Counter = field(default_factory=Counter)


class Shop:
    def __init__(self, catalog, inventory, gateway):
        self.catalog = catalog
        self.inventory = inventory
        self.gateway = gateway
        self.ledger = Ledger()
        self.orders = {}
        self.audit = []
        self._numbers = itertools.count(1001)

    def order(self, order_id):
        if order_id not in self.orders:
            raise NotFound(f"no order {order_id}")
        return self.orders[order_id]

    def checkout(self, customer, cart, country, card, coupon=None):
        priced = quote(self.catalog, cart, country, coupon)
        order_id = f"ORD-{next(self._numbers)}"
        self.inventory.reserve(order_id, cart.items)
        try:
            charge_id = self.gateway.charge(card, priced.total)
        except ShopError as error:
            self.inventory.release(order_id)
            self.audit.append(f"{order_id} failed on card {card}: {error}")
            raise
        self.orders[order_id] = Order(order_id, customer, priced, card, charge_id)
        self._book(order_id, "sale", priced.net, priced.tax, priced.shipping)
        self.audit.append(f"{order_id} paid with card {card}")
        return self.orders[order_id]

    def ship(self, order_id):
        order = self._in_status(order_id, "paid")
        self.inventory.dispatch(order_id)
        order.status = "shipped"

    def cancel(self, order_id):
        order = self._in_status(order_id, "paid")
        priced = order.quote
        self.gateway.refund(order.charge_id, priced.total)
        self.inventory.release(order_id)
        self._book(order_id, "cancellation", -priced.net, -priced.tax, -priced.shipping)
        order.status = "cancelled"

    def _in_status(self, order_id, status):
        order = self.order(order_id)
        if order.status != status:
            raise StateError(f"{order_id} is {order.status}")
        return order

    def _book(self, order_id, memo, net, tax, shipping):
        self.ledger.post(
            order_id, memo, cash=net + tax + shipping, sales=-net, tax=-tax, shipping=-shipping
        )

    def take_return(self, order_id, items, restock=True):
        order = self._in_status(order_id, "shipped")
        lines = {line.sku: line for line in order.quote.lines}
        if not items:
            raise InvalidInput("nothing to return")
        net = tax = 0
        for sku, quantity in items.items():
            line, before = lines.get(sku), order.returned[sku]
            if (
                line is None
                or type(quantity) is not int
                or not 0 < quantity <= line.quantity - before
            ):
                raise InvalidInput(f"cannot return {quantity!r} of {sku}")
            after = before + quantity
            net += line.net * after // line.quantity - line.net * before // line.quantity
            tax += line.tax * after // line.quantity - line.tax * before // line.quantity
        returned = order.returned + Counter(items)
        complete = all(returned[sku] == line.quantity for sku, line in lines.items())
        shipping = order.quote.shipping if complete else 0
        self.gateway.refund(order.charge_id, net + tax + shipping)
        order.returned = returned
        self._book(order_id, "return", -net, -tax, -shipping)
        if restock:
            self.inventory.restock(items)
        if complete:
            order.status = "returned"
        return net + tax + shipping
