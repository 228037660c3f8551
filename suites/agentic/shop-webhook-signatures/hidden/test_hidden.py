import hmac
import json
import unittest

from tillpoint import errors, money, reports, settlement
from tillpoint.cart import Cart
from tillpoint.catalog import Catalog, Product
from tillpoint.coupons import Coupon
from tillpoint.gateway import SandboxGateway
from tillpoint.inventory import Inventory
from tillpoint.orders import Shop
from tillpoint.pricing import quote
from tillpoint.tax import calc_tax
from tillpoint.webhooks import Receiver

CARD = "4000123456789010"
PRODUCTS = [
    ("TEA", "Assam tea", 750, "reduced", 250),
    ("MUG", "Stoneware mug", 1299, "standard", 400),
    ("POT", "Cast iron pot", 4500, "standard", 1800),
    ("BOOK", "A history of tea", 1995, "reduced", 500),
    ("CARD", "Greeting card", 150, "standard", 20),
]


class ShopCase(unittest.TestCase):
    def setUp(self):
        self.catalog = Catalog(Product(*row) for row in PRODUCTS)
        self.gateway = SandboxGateway()
        self.stock = Inventory({row[0]: 10 for row in PRODUCTS})
        self.shop = Shop(self.catalog, self.stock, self.gateway)

    def buy(self, items, country="DE", **options):
        return self.shop.checkout("ada", Cart(items), country, CARD, **options)


class MoneyTest(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(money.parse_amount("12.99"), 1299)
        self.assertRaises(errors.InvalidInput, money.parse_amount, "1.234")

    def test_print(self):
        self.assertEqual([money.fmt(n) for n in (5, -150)], ["0.05", "-1.50"])

    def test_allocation_adds_up(self):
        self.assertEqual(money.allocate(100, [1, 2, 4]), [14, 29, 57])


class PricingTest(ShopCase):
    def test_tax(self):
        self.assertEqual(calc_tax(1000, "FR", "reduced"), 55)

    def test_plain_quote(self):
        priced = quote(self.catalog, Cart({"TEA": 2, "MUG": 1}), "DE")
        self.assertEqual((priced.net, priced.tax, priced.shipping), (2799, 352, 590))

    def test_coupon_minimum(self):
        coupon = Coupon("FIVE", "fixed", 500, minimum=1500)
        self.assertEqual(quote(self.catalog, Cart({"TEA": 1}), "DE", coupon).net, 750)
        self.assertEqual(quote(self.catalog, Cart({"TEA": 2}), "DE", coupon).net, 1000)

    def test_empty_cart(self):
        self.assertRaises(errors.InvalidInput, quote, self.catalog, Cart(), "DE")


class OrdersTest(ShopCase):
    def test_checkout_and_ship(self):
        order = self.buy({"MUG": 2})
        self.assertEqual((self.stock.avail("MUG"), self.stock.on_hand["MUG"]), (8, 10))
        self.shop.ship(order.id)
        self.assertEqual((self.stock.avail("MUG"), self.stock.on_hand["MUG"]), (8, 8))
        self.assertEqual(self.gateway.movements, [self.shop.ledger.bal("cash")])
        self.assertRaises(errors.StateError, self.shop.cancel, order.id)

    def test_cancel(self):
        self.shop.cancel(self.buy({"MUG": 2}).id)
        self.assertEqual(set(reports.trial_balance(self.shop).values()), {"0.00"})
        self.assertEqual((sum(self.gateway.movements), self.stock.avail("MUG")), (0, 10))

    def test_decline_leaves_nothing(self):
        self.gateway.faults = ["decline"]
        self.assertRaises(errors.Declined, self.buy, {"MUG": 2})
        self.assertEqual((self.shop.orders, self.stock.avail("MUG")), ({}, 10))

    def test_out_of_stock(self):
        self.assertRaises(errors.OutOfStock, self.buy, {"TEA": 1, "MUG": 11})
        self.assertEqual(self.gateway.movements, [])


class ReportsTest(ShopCase):
    def test_sales(self):
        order = self.buy({"TEA": 8})
        self.shop.cancel(self.buy({"MUG": 1}).id)
        self.assertEqual(reports.units_sold(self.shop), {"TEA": 8})
        self.assertEqual(reports.spend_by_customer(self.shop), {"ada": order.quote.total})
        self.assertEqual(reports.low_stock(self.shop, 3), ["TEA"])

    def test_reconcile(self):
        order = self.buy({"MUG": 1})
        gaps = settlement.reconcile(self.shop.ledger, [f"ev1;{order.id};charge;19.00"])
        self.assertEqual(gaps, {order.id: -36})


class ForgedTest(ShopCase):
    def test_wrong_signature(self):
        receiver = Receiver(self.shop, ["dummy"], lambda: 5000)
        self.assertEqual(
            receiver.handle({"Pay-Signature": "t=5000,v1=00"}, b'{"id": "e", "type": "ping"}'), 401
        )


def sign(body, secret="new", sent=5000):
    return hmac.new(secret.encode(), f"{sent}.".encode() + body, "sha256").hexdigest()


class WebhookTest(ShopCase):
    def setUp(self):
        super().setUp()
        self.order = self.buy({"MUG": 1})
        self.receiver = Receiver(self.shop, ["old", "", "new"], lambda: 5000)

    def event(self, id="e1", kind="opened", order=None):
        return json.dumps(
            {"type": f"dispute.{kind}", "id": id, "order": order or self.order.id}, indent=1
        ).encode()

    def send(self, body, sent=5000):
        return self.receiver.handle({"Pay-Signature": f"t={sent},v1={sign(body, sent=sent)}"}, body)

    def test_bad_signatures(self):
        body = self.event()
        for header in [
            "",
            "t=5000",
            f"v1={sign(body)}",
            f"t=5000,v0={sign(body)}",
            f"t=5001,v1={sign(body)}",
            f"t=5000,v1={sign(body, '')}",
            f"t=5000,v1={sign(body + b' ')}",
            "t=5000,v1=é",
            "t=soon,v1=",
            f"t=nan,v1={sign(body, sent='nan')}",
        ]:
            self.assertEqual(self.receiver.handle({"Pay-Signature": header}, body), 401, header)
        self.assertEqual(self.receiver.handle({}, b"{"), 401)
        self.assertEqual(
            (self.order.status, self.send(body), self.order.status), ("paid", 200, "disputed")
        )
        self.assertNotIn(sign(body), "".join(self.shop.audit))

    def test_window(self):
        self.assertEqual(
            [self.send(self.event(), sent) for sent in (4699, 4700, 5300, 5301)],
            [401, 200, 200, 401],
        )

    def test_rotation(self):
        body = self.event()
        self.assertEqual(
            self.receiver.handle(
                {"pay-signature": f"t=5000, v1=00, v1={sign(body, 'old')}, v1=11"}, body
            ),
            200,
        )

    def test_bodies(self):
        for body in (
            b"{",
            b"\xff",
            b"[]",
            b'{"type": "x"}',
            b'{"id": [], "type": "x"}',
            b'{"id": "e", "type": "dispute.opened"}',
        ):
            self.assertEqual(self.send(body), 400, body)
        self.assertEqual(self.send(b'{"id": "e", "type": "ping"}'), 200)

    def test_close_restores_and_repeat_does_nothing(self):
        self.shop.ship(self.order.id)
        for body in (self.event(), self.event("e2"), self.event("e3", "closed"), self.event()):
            self.assertEqual(self.send(body), 200)
        self.assertEqual(self.order.status, "shipped")

    def test_early_event_counts_when_resent(self):
        body = self.event(order="ORD-1002")
        self.assertEqual(self.send(body), 404)
        order = self.buy({"TEA": 1})
        self.assertEqual((self.send(body), order.status), (200, "disputed"))

    def test_cancelled_order(self):
        self.shop.cancel(self.order.id)
        for body in (self.event(), self.event("e2", "closed")):
            self.assertEqual((self.send(body), self.order.status), (200, "cancelled"))
