"""Turns a cart into a quote."""

from dataclasses import dataclass

from .errors import InvalidInput
from .money import allocate
from .shipping import shipping_cost
from .tax import tax_for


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
    prices = [product.price * quantity for product, quantity in items]
    discount = coupon.discount(sum(prices)) if coupon else 0
    lines = []
    for (product, quantity), price, share in zip(items, prices, allocate(discount, prices)):
        tax = tax_for(price - share, country, product.tax_class)
        lines.append(Line(product.sku, quantity, price, share, tax))
    grams = sum(product.weight_grams * quantity for product, quantity in items)
    return Quote(country, tuple(lines), shipping_cost(country, grams, sum(prices) - discount))
