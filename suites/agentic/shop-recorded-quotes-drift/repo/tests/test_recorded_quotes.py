import json
from pathlib import Path

from support import ShopCase

from tillpoint.cart import Cart
from tillpoint.coupons import Coupon
from tillpoint.pricing import quote


class RecordedQuotesTest(ShopCase):
    maxDiff = None

    def replay(self, case):
        coupon = case["coupon"] and Coupon("C", *case["coupon"])
        priced = quote(self.catalog, Cart(case["items"]), case["country"], coupon)
        got = {
            **case,
            "lines": [[line.discount, line.tax] for line in priced.lines],
            "shipping": priced.shipping,
        }
        self.assertEqual(got, case)


RECORDED = Path(__file__).with_name("recorded_quotes.jsonl").read_text().splitlines()
for number, text in enumerate(RECORDED, 1):
    setattr(
        RecordedQuotesTest,
        f"test_quote_{number:03d}",
        lambda self, text=text: self.replay(json.loads(text)),
    )
