from support import ShopCase

from tillpoint.cart import Cart
from tillpoint.coupons import Coupon
from tillpoint.pricing import quote


class SimpleStackTest(ShopCase):
    def test_percent_goes_first(self):
        priced = quote(
            self.catalog,
            Cart({"POT": 1}),
            "DE",
            [Coupon("A", "fixed", 500), Coupon("B", "percent", 1000)],
        )
        self.assertEqual(priced.applied, (("B", 450), ("A", 500)))
