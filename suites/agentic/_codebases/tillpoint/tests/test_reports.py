from support import ShopCase

from tillpoint import reports, settlement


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
