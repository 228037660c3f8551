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


class SimpleStackTest(ShopCase):
    def test_percent_goes_first(self):
        priced = quote(
            self.catalog,
            Cart({"POT": 1}),
            "DE",
            [Coupon("A", "fixed", 500), Coupon("B", "percent", 1000)],
        )
        self.assertEqual(priced.applied, (("B", 450), ("A", 500)))


class StackTest(ShopCase):
    def price(self, items, *coupons, country="FR"):
        return quote(self.catalog, Cart(items), country, list(coupons))

    def test_spread_follows_what_is_left(self):
        priced = self.price(
            {"TEA": 6, "POT": 1},
            Coupon("ALL", "fixed", 900),
            Coupon("T", "percent", 5000, skus={"TEA"}),
        )
        self.assertEqual(
            [(line.discount, line.tax) for line in priced.lines], [(2550, 107), (600, 780)]
        )

    def test_percentages_compound_by_code(self):
        a, b = Coupon("A", "percent", 5000), Coupon("B", "percent", 1000, minimum=4500)
        self.assertEqual(self.price({"POT": 1}, b, a, b).applied, (("A", 2250), ("B", 225)))

    def test_scope_caps_and_minimum(self):
        priced = self.price(
            {"TEA": 1, "POT": 1},
            Coupon("A", "fixed", 900, skus={"TEA"}),
            Coupon("B", "fixed", 5, skus={"TEA"}),
            Coupon("C", "fixed", 5, 4501, skus={"POT"}),
            Coupon("D", "fixed", 5, skus=set()),
            Coupon("E", "fixed", 5, skus={"MUG"}),
        )
        self.assertEqual((priced.applied, priced.net), ((("A", 750),), 4500))

    def test_tax_decides(self):
        priced = self.price(
            {"TEA": 2, "POT": 1},
            Coupon("A", "fixed", 1000, skus={"TEA"}),
            Coupon("X", "fixed", 950, skus={"POT"}, exclusive=True),
        )
        self.assertEqual(priced.applied, (("X", 950),))

    def test_free_shipping_decides(self):
        priced = self.price(
            {"TEA": 1, "POT": 1}, Coupon("X", "fixed", 300, exclusive=True), country="DE"
        )
        self.assertEqual((priced.applied, priced.shipping), ((), 0))

    def test_ties(self):
        a, b = (Coupon(code, "fixed", 100, exclusive=True) for code in "AB")
        self.assertEqual(self.price({"POT": 1}, b, a).applied, (("A", 100),))
        self.assertEqual(
            self.price({"POT": 1}, a, Coupon("Z", "fixed", 100)).applied, (("Z", 100),)
        )

    def test_checkout(self):
        self.buy({"POT": 1}, coupon=[Coupon("A", "fixed", 200), Coupon("B", "fixed", 300)])
        self.assertEqual(self.gateway.movements, [5350])
        self.assertEqual(
            self.buy({"POT": 1}, coupon=Coupon("A", "fixed", 200)).quote.applied, (("A", 200),)
        )
