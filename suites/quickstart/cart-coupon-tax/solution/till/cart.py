"""A cart and its totals."""

from dataclasses import dataclass

from .money import share, show


@dataclass(frozen=True)
class Coupon:
    percent: int = 0
    cents: int = 0


@dataclass
class Line:
    price: int
    quantity: int
    taxable: bool

    @property
    def amount(self):
        return self.price * self.quantity


class Cart:
    def __init__(self, tax_percent=0, coupon=None):
        self.tax_percent = tax_percent
        self.coupon = coupon
        self.lines = {}

    def add(self, name, price, quantity=1, taxable=True):
        if price < 0 or quantity < 1:
            raise ValueError("bad price or quantity")
        line = self.lines.setdefault(name, Line(price, 0, taxable))
        line.quantity += quantity
        return self

    def remove(self, name):
        del self.lines[name]
        return self

    def subtotal(self):
        return sum(line.amount for line in self.lines.values())

    def discount(self):
        if self.coupon is None:
            return 0
        if self.coupon.percent:
            return share(self.subtotal(), min(self.coupon.percent, 100), 100)
        return min(self.coupon.cents, self.subtotal())

    def tax(self):
        taxable = sum(line.amount for line in self.lines.values() if line.taxable)
        if taxable:
            taxable -= share(self.discount(), taxable, self.subtotal())
        return share(taxable, self.tax_percent, 100)

    def total(self):
        return self.subtotal() - self.discount() + self.tax()

    def receipt(self):
        rows = [
            f"{line.quantity} x {name} {show(line.amount)}" for name, line in self.lines.items()
        ]
        if self.discount():
            rows.append(f"discount -{show(self.discount())}")
        if self.tax():
            rows.append(f"tax {show(self.tax())}")
        rows.append(f"total {show(self.total())}")
        return rows
