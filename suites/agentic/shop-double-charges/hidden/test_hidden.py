import gc
import types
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


class SimpleRepeatTest(ShopCase):
    def test_second_press(self):
        first = self.buy({"MUG": 1}, request_id="r")
        self.assertEqual(self.buy({"MUG": 1}, request_id="r").id, first.id)
        self.assertEqual(len(self.gateway.movements), 1)


class RepeatTest(ShopCase):
    def pay(self, quantity=1, **options):
        return self.buy({"MUG": quantity}, request_id="r", **options)

    def time_out(self, fault="lost-reply"):
        self.gateway.faults = [fault]
        self.assertRaises(errors.GatewayTimeout, self.pay)

    def test_timeouts_keep_the_first_price(self):
        for fault in ("lost-request", "lost-reply", "lost-reply"):
            self.time_out(fault)
        self.assertEqual(
            (self.stock.avail("MUG"), self.shop.ledger.bal("cash"), self.shop.orders), (10, 0, {})
        )
        self.catalog.products["MUG"] = Product("MUG", "Mug", 9999, "standard", 400)
        self.assertEqual(self.pay().quote.total, 1936)
        self.assertEqual(
            (self.gateway.movements, self.shop.ledger.bal("cash"), self.stock.avail("MUG")),
            ([1936], 1936, 9),
        )

    def test_other_purchase_is_refused(self):
        self.time_out()
        for options in ({"quantity": 2}, {"country": "FR"}, {"coupon": Coupon("C", "fixed", 1)}):
            self.assertRaises(errors.InvalidInput, self.pay, **options)

    def test_cart_changed_in_place(self):
        cart = Cart({"MUG": 1})
        self.shop.checkout("ada", cart, "DE", CARD, request_id="r")
        cart.add("TEA")
        self.assertRaises(
            errors.InvalidInput, self.shop.checkout, "ada", cart, "DE", CARD, request_id="r"
        )

    def test_clear_failure_frees_the_id(self):
        self.assertRaises(errors.OutOfStock, self.pay, 11)
        self.gateway.faults = ["decline"]
        self.assertRaises(errors.Declined, self.pay, 3)
        self.assertEqual([self.pay(2).quote.total], self.gateway.movements)

    def test_sold_out_between_attempts(self):
        self.time_out()
        other = self.buy({"MUG": 10})
        self.assertRaises(errors.OutOfStock, self.pay)
        self.shop.cancel(other.id)
        self.pay()
        self.assertEqual(sum(self.gateway.movements), 1936)

    def test_separate_purchases(self):
        for customer, request_id in [
            ("a", "r"),
            ("b", "r"),
            ("a:b", "c"),
            ("a", "b:c"),
            ("a", None),
            ("a", None),
        ]:
            self.shop.checkout(customer, Cart({"MUG": 1}), "DE", CARD, request_id=request_id)
        self.assertEqual((len(self.shop.orders), len(self.gateway.movements)), (6, 6))

    def test_cancel_once(self):
        order = self.pay()
        self.gateway.faults = ["lost-reply"]
        self.assertRaises(errors.GatewayTimeout, self.shop.cancel, order.id)
        self.shop.cancel(order.id)
        self.assertEqual((self.gateway.movements, self.shop.ledger.bal("cash")), ([1936, -1936], 0))

    def test_card_is_kept_nowhere(self):
        self.time_out()
        order = self.shop.checkout(
            "bo", Cart({"TEA": 1}), "DE", "4000 1234 5678 9010 ", request_id="s"
        )
        self.assertEqual(order.card, "****9010")
        self.assertIn("****9010", "".join(self.shop.audit))
        todo, seen = [self.shop], set()
        while todo:
            item = todo.pop()
            if id(item) in seen or isinstance(item, (type, types.ModuleType, types.FunctionType)):
                continue
            seen.add(id(item))
            if isinstance(item, str):
                self.assertNotIn(CARD, item.replace(" ", ""))
            todo += [*item, *item.values()] if isinstance(item, dict) else gc.get_referents(item)
