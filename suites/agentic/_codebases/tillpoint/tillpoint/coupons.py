"""Discount codes."""

from dataclasses import dataclass

from .money import percent_of


@dataclass(frozen=True)
class Coupon:
    code: str
    kind: str  # "percent" (value in basis points) or "fixed" (value in cents)
    value: int
    minimum: int = 0

    def discount(self, goods):
        if goods < self.minimum:
            return 0
        amount = percent_of(goods, self.value) if self.kind == "percent" else self.value
        return min(amount, goods)
