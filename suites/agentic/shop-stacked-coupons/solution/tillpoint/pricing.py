"""Turns a cart into a quote."""

from dataclasses import dataclass

from .coupons import Coupon
from .errors import InvalidInput
from .money import allocate
from .shipping import shipping_cost
from .tax import calc_tax


@dataclass(frozen=True)
class Line:
    sku: str
    quantity: int
    price: int  # of all units, before discount
    discount: int
    tax: int

    @property
    def net(self):
        return self.price - self.discount


@dataclass(frozen=True)
class Quote:
    country: str
    lines: tuple
    shipping: int
    applied: tuple = ()

    @property
    def net(self):
        return sum(line.net for line in self.lines)

    @property
    def tax(self):
        return sum(line.tax for line in self.lines)

    @property
    def total(self):
        return self.net + self.tax + self.shipping


def quote(catalog, cart, country, coupon=None):
    if not cart.items:
        raise InvalidInput("the cart is empty")
    items = [(catalog.get(sku), quantity) for sku, quantity in cart.items.items()]
    given = [coupon] if isinstance(coupon, Coupon) else coupon or []
    coupons = sorted({c.code: c for c in given}.values(), key=lambda c: c.code)
    stack = sorted((c for c in coupons if not c.exclusive), key=lambda c: c.kind != "percent")
    choices = [stack] + [[c] for c in coupons if c.exclusive]
    return min((_price(items, country, choice) for choice in choices), key=lambda q: q.total)


def _price(items, country, coupons):
    prices = [product.price * quantity for product, quantity in items]
    left, applied = list(prices), []
    for coupon in coupons:
        covered = [i for i, (product, _) in enumerate(items) if coupon.covers(product.sku)]
        weights = [left[i] for i in covered]
        amount = coupon.discount(sum(prices[i] for i in covered), sum(weights))
        for i, share in zip(covered, allocate(amount, weights)):
            left[i] -= share
        if amount:
            applied.append((coupon.code, amount))
    lines = tuple(
        Line(product.sku, quantity, price, price - net, calc_tax(net, country, product.tax_class))
        for (product, quantity), price, net in zip(items, prices, left)
    )
    grams = sum(product.wt * quantity for product, quantity in items)
    return Quote(country, lines, shipping_cost(country, grams, sum(left)), tuple(applied))
