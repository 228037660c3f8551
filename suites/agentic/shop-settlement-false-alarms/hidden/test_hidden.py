import json
import unittest
from pathlib import Path

from tillpoint import errors, money, reports, settlement
from tillpoint.cart import Cart
from tillpoint.catalog import Catalog, Product
from tillpoint.coupons import Coupon
from tillpoint.gateway import SandboxGateway
from tillpoint.inventory import Inventory
from tillpoint.ledger import Ledger
from tillpoint.orders import Shop
from tillpoint.pricing import quote
from tillpoint.tax import calc_tax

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


class FalseAlarmTest(unittest.TestCase):
    def gaps(self, books, *rows):
        ledger = Ledger()
        for order_id, cents in books.items():
            ledger.post(order_id, "sale", cash=cents, sales=-cents)
        return settlement.reconcile(ledger, list(rows))

    def test_the_logged_night(self):
        night = json.loads(Path(__file__).with_name("settlement_night.json").read_text())
        self.assertEqual(self.gaps(night["books"], *night["rows"]), {"ORD-1377": -200})

    def test_one_decimal(self):
        self.assertEqual(self.gaps({"ORD-7": 1250}, "ev1;ORD-7;charge;12.5"), {})

    def test_small_refund(self):
        self.assertEqual(
            self.gaps({"ORD-7": 960}, "ev1;ORD-7;charge;10.00", "ev2;ORD-7;refund;-0.4"), {}
        )

    def test_repeat_far_apart(self):
        self.assertEqual(
            self.gaps(
                {"ORD-7": 100, "ORD-8": 100},
                "ev1;ORD-7;charge;1.00",
                "ev2;ORD-8;charge;1.00",
                "ev1;ORD-7;charge;1.00",
            ),
            {},
        )

    def test_real_double_charge_shows(self):
        self.assertEqual(
            self.gaps({"ORD-7": 100}, "ev1;ORD-7;charge;1.00", "ev2;ORD-7;charge;1.00"),
            {"ORD-7": 100},
        )

    def test_hold_is_not_money(self):
        self.assertEqual(
            self.gaps({"ORD-7": 100}, "ev1;ORD-7;hold;1.00", "ev2;ORD-7;charge;1.00"), {}
        )

    def test_parts_add_up(self):
        self.assertEqual(
            self.gaps({"ORD-7": 400}, *[f"ev{n};ORD-7/{n};charge;1.00" for n in (1, 2, 3)]),
            {"ORD-7": -100},
        )

    def test_nonsense_is_an_error(self):
        for row in ("ev1;ORD-7;charge;lots", "ev1;ORD-7"):
            self.assertRaises((errors.ShopError, ValueError), self.gaps, {}, row)
