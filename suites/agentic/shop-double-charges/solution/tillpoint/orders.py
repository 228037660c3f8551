"""The life of an order."""

import itertools
from dataclasses import dataclass

from .errors import Declined, InvalidInput, NotFound, OutOfStock, ShopError, StateError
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
        self._attempts = {}
        self._numbers = itertools.count(1001)

    def order(self, order_id):
        if order_id not in self.orders:
            raise NotFound(f"no order {order_id}")
        return self.orders[order_id]

    def checkout(self, customer, cart, country, card, coupon=None, request_id=None):
        key, request = (customer, request_id), (dict(cart.items), country, coupon)
        repeat = key in self._attempts
        if repeat:
            first, order_id, priced = self._attempts[key]
            if first != request:
                raise InvalidInput("this request id belongs to another purchase")
            if order_id in self.orders:
                return self.orders[order_id]
        else:
            priced = quote(self.catalog, cart, country, coupon)
            order_id = f"ORD-{next(self._numbers)}"
            if request_id is not None:
                self._attempts[key] = request, order_id, priced
        masked = "****" + "".join(filter(str.isdigit, card))[-4:]
        try:
            self.inventory.reserve(order_id, cart.items)
            charge_id = self.gateway.charge(card, priced.total, key=f"charge:{order_id}")
        except ShopError as error:
            self.inventory.release(order_id)
            # After an earlier timeout the money may have moved, so that attempt stays on record.
            if not repeat and isinstance(error, (Declined, OutOfStock)):
                self._attempts.pop(key, None)
            self.audit.append(f"{order_id} failed on card {masked}: {error}")
            raise
        self.orders[order_id] = Order(order_id, customer, priced, masked, charge_id)
        self._book(order_id, "sale", priced.net, priced.tax, priced.shipping)
        self.audit.append(f"{order_id} paid with card {masked}")
        return self.orders[order_id]

    def ship(self, order_id):
        order = self._in_status(order_id, "paid")
        self.inventory.dispatch(order_id)
        order.status = "shipped"

    def cancel(self, order_id):
        order = self._in_status(order_id, "paid")
        priced = order.quote
        self.gateway.refund(order.charge_id, priced.total, key=f"cancel:{order_id}")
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
