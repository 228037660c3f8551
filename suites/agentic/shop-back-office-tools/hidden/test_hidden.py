import re
import unittest

from tillpoint import errors, money, packing, price_import, reorder, reports, settlement, vat_return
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


class BackOfficeTest(ShopCase):
    def test_price_import(self):
        from tillpoint import price_import

        self.assertEqual(
            price_import.apply(self.catalog, "sku,price\nTEA,8.25\n"), {"TEA": (750, 825)}
        )

    def test_packing(self):
        from tillpoint import packing

        self.assertEqual(packing.pack(self.catalog, {"TEA": 3}, 500), [{"TEA": 2}, {"TEA": 1}])


class ToolsTest(ShopCase):
    def test_import_as_saved(self):
        text = '\ufeffPrice,Note, SKU\r\n -5% ,"a, b", TEA\r\n,,\r\n+3%,,CARD\r\n12.99,,MUG\r\n'
        self.assertEqual(
            price_import.apply(self.catalog, text), {"TEA": (750, 712), "CARD": (150, 155)}
        )
        self.assertEqual(self.catalog.get("TEA"), Product("TEA", "Assam tea", 712, "reduced", 250))

    def test_import_is_all_or_nothing(self):
        with self.assertRaises(errors.InvalidInput) as caught:
            price_import.apply(
                self.catalog, "sku,price\nTEA,9\n\nNOPE,1\nTEA,8\nMUG,-100%\nPOT\nBOOK,5%\n"
            )
        self.assertEqual(
            set(re.findall(r"line (\d+)", str(caught.exception))) - {"2"}, set("45678")
        )
        self.assertEqual(self.catalog.get("TEA").price, 750)

    def test_vat(self):
        self.assertEqual(vat_return.to_csv(self.shop), "country,rate,net,tax\ntotal,,0.00,0.00\n")
        self.buy({"TEA": 1, "MUG": 1}, "FR")
        self.buy({"TEA": 1})
        self.shop.ship(self.buy({"TEA": 1}).id)
        self.shop.cancel(self.buy({"POT": 1}).id)
        self.assertEqual(list(vat_return.summary(self.shop))[0], ("DE", 700, 1500, 106))
        self.assertEqual(
            vat_return.to_csv(self.shop),
            "country,rate,net,tax\nDE,7%,15.00,1.06\nFR,5.5%,7.50,0.41\nFR,20%,12.99,2.60\ntotal,,35.49,4.07\n",
        )

    def test_vat_is_after_discount(self):
        self.buy({"POT": 1}, coupon=Coupon("C", "fixed", 500))
        self.assertEqual(list(vat_return.summary(self.shop)), [("DE", 1900, 4000, 760)])

    def test_packing(self):
        parcels = packing.pack(self.catalog, {"CARD": 2, "TEA": 2, "POT": 1, "BOOK": 4}, 2050)
        self.assertEqual(parcels, [{"POT": 1, "TEA": 1}, {"BOOK": 4, "CARD": 2}, {"TEA": 1}])
        self.assertEqual(packing.cost(self.catalog, parcels), 2370)
        self.assertEqual(packing.pack(self.catalog, {}, 10), [])
        self.assertRaises(errors.InvalidInput, packing.pack, self.catalog, {"POT": 1}, 1799)

    def test_reorder(self):
        self.buy({"TEA": 8, "MUG": 8, "POT": 5, "BOOK": 9, "CARD": 9})
        rules = {
            "TEA": (5, 14, 6),
            "MUG": (5, 15, 6),
            "POT": (5, 9, 1),
            "BOOK": (5, 9, 4),
            "CARD": (5, 5, 10),
        }
        self.assertEqual(
            reorder.suggest(self.shop, rules, {"BOOK": 4}), [("CARD", 10), ("MUG", 18), ("TEA", 12)]
        )

    def test_reorder_rules(self):
        self.assertRaises(errors.NotFound, reorder.suggest, self.shop, {"X": (0, 1, 1)})
        for rule in ((1, 2, 0), (2, 1, 1)):
            self.assertRaises(errors.InvalidInput, reorder.suggest, self.shop, {"TEA": rule})
