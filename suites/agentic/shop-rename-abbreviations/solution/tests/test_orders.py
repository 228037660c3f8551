from support import ShopCase

from tillpoint import errors, reports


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
