"""The life of an order."""

import itertools
from dataclasses import dataclass

from .errors import NotFound, ShopError, StateError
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
