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


class SimpleReturnTest(ShopCase):
    def test_one_of_two(self):
        order = self.buy({"MUG": 2})
        self.shop.ship(order.id)
        self.assertEqual(self.shop.take_return(order.id, {"MUG": 1}), 1546)


class ReturnTest(ShopCase):
    def setUp(self):
        super().setUp()
        self.order = self.buy({"MUG": 3, "TEA": 1}, coupon=Coupon("C", "fixed", 502))
        self.shop.ship(self.order.id)

    def back(self, items, **options):
        return self.shop.take_return(self.order.id, items, **options)

    def state(self):
        return (
            list(self.gateway.movements),
            reports.trial_balance(self.shop),
            reports.units_sold(self.shop),
            self.stock.avail("MUG"),
            self.order.status,
        )

    def test_unit_by_unit_loses_no_cent(self):
        self.catalog.products["MUG"] = Product("MUG", "Mug", 1, "reduced", 1)
        line, paid = self.order.quote.lines[0], 0
        for k in (1, 2, 3):
            paid += self.back({"MUG": 1})
            self.assertEqual(paid, line.net * k // 3 + line.tax * k // 3)
            self.assertEqual(self.order.status, "shipped")
        self.assertEqual(reports.units_sold(self.shop), {"TEA": 1})
        self.assertEqual(
            reports.spend_by_customer(self.shop), {"ada": self.order.quote.total - paid}
        )
        self.back({"TEA": 1})
        self.assertEqual((sum(self.gateway.movements), self.order.status), (0, "returned"))
        self.assertEqual(set(reports.trial_balance(self.shop).values()), {"0.00"})
        self.assertEqual(reports.spend_by_customer(self.shop), {})
        self.assertRaises(errors.StateError, self.back, {"TEA": 1})

    def test_restock(self):
        self.back({"MUG": 1})
        self.back({"MUG": 1}, restock=False)
        self.assertEqual((self.stock.avail("MUG"), reports.units_sold(self.shop)["MUG"]), (8, 1))

    def test_refusals_change_nothing(self):
        self.back({"MUG": 1})
        before = self.state()
        for items in ({}, {"MUG": 3}, {"MUG": 1, "POT": 1}, {"MUG": 0}, {"MUG": -1}, {"MUG": 1.5}):
            self.assertRaises(errors.InvalidInput, self.back, items)
        self.gateway.faults = ["decline"]
        self.assertRaises(errors.Declined, self.back, {"MUG": 2, "TEA": 1})
        self.assertEqual(self.state(), before)
        self.back({"MUG": 2, "TEA": 1})
        self.assertEqual(sum(self.gateway.movements), 0)

    def test_not_shipped(self):
        self.assertRaises(
            errors.StateError, self.shop.take_return, self.buy({"TEA": 1}).id, {"TEA": 1}
        )
