import contextlib
import io
import re
import tempfile
import unittest
from pathlib import Path

from tillpoint import cli, errors, money, reports, settlement, tax
from tillpoint.cart import Cart
from tillpoint.catalog import Catalog, Product
from tillpoint.coupons import Coupon
from tillpoint.gateway import SandboxGateway
from tillpoint.inventory import Inventory
from tillpoint.ledger import Ledger
from tillpoint.orders import Shop
from tillpoint.pricing import quote
from tillpoint.tax import tax_for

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
        self.assertEqual([money.format_amount(n) for n in (5, -150)], ["0.05", "-1.50"])

    def test_allocation_adds_up(self):
        self.assertEqual(money.allocate(100, [1, 2, 4]), [14, 29, 57])


class PricingTest(ShopCase):
    def test_tax(self):
        self.assertEqual(tax_for(1000, "FR", "reduced"), 55)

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
        self.assertEqual((self.stock.available("MUG"), self.stock.on_hand["MUG"]), (8, 10))
        self.shop.ship(order.id)
        self.assertEqual((self.stock.available("MUG"), self.stock.on_hand["MUG"]), (8, 8))
        self.assertEqual(self.gateway.movements, [self.shop.ledger.balance("cash")])
        self.assertRaises(errors.StateError, self.shop.cancel, order.id)

    def test_cancel(self):
        self.shop.cancel(self.buy({"MUG": 2}).id)
        self.assertEqual(set(reports.trial_balance(self.shop).values()), {"0.00"})
        self.assertEqual((sum(self.gateway.movements), self.stock.available("MUG")), (0, 10))

    def test_decline_leaves_nothing(self):
        self.gateway.faults = ["decline"]
        self.assertRaises(errors.Declined, self.buy, {"MUG": 2})
        self.assertEqual((self.shop.orders, self.stock.available("MUG")), ({}, 10))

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


class RenameTest(ShopCase):
    def test_old_names_are_gone(self):
        for owner, old in [
            (tax, "calc_tax"),
            (self.stock, "avail"),
            (self.catalog.get("TEA"), "wt"),
            (Ledger(), "bal"),
            (money, "fmt"),
        ]:
            self.assertFalse(hasattr(owner, old), old)

    def test_readme_and_tests_follow(self):
        for path in [Path("README.md"), *Path("tests").glob("*.py")]:
            self.assertIsNone(
                re.search(
                    r"calc_tax\(|`tax.calc_tax|\.avail\b|Product\.wt\b|\.bal\b|money\.fmt\b",
                    path.read_text(),
                ),
                path,
            )

    def test_weight_field(self):
        self.assertEqual(self.catalog.get("TEA").weight_grams, 250)

    def test_stock_message(self):
        with self.assertRaisesRegex(errors.OutOfStock, "^MUG: only 10 available$"):
            self.buy({"MUG": 11})

    def test_command_line(self):
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.redirect_stdout(io.StringIO()) as out,
        ):
            path = Path(folder, "c.csv")
            path.write_text(
                "sku,name,price,tax_class,wt\nA,a,1.00,standard,90\nB,b,2.00,standard,5\n"
            )
            cli.main(["list", str(path), "--sort", "weight", "--fmt", "csv"])
            cli.main(["quote", str(path), "DE", "A:1"])
        self.assertEqual(out.getvalue(), "B,2.00,5 g\nA,1.00,90 g\n5.09\n")
