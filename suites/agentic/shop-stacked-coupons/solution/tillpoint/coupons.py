"""Discount codes."""

from dataclasses import dataclass

from .money import percent_of


@dataclass(frozen=True)
class Coupon:
    code: str
    kind: str  # "percent" (value in basis points) or "fixed" (value in cents)
    value: int
    minimum: int = 0
    skus: frozenset | None = None
    exclusive: bool = False

    def discount(self, goods, left=None):
        """The cents off goods, of which earlier coupons have left only `left`."""
        if goods < self.minimum:
            return 0
        left = goods if left is None else left
        amount = percent_of(left, self.value) if self.kind == "percent" else self.value
        return min(amount, left)

    def covers(self, sku):
        return self.skus is None or sku in self.skus
