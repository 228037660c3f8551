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
        if self.kind == "percent":
            return min(percent_of(goods, self.value), goods)
        return self.value
