import unittest
from datetime import date

from subbill.billing import Subscription


class BillingTest(unittest.TestCase):
    def test_first_invoice(self):
        self.assertEqual(Subscription(date(2023, 4, 1), 900).invoice(0), [("plan", 900)])

    def test_upgrade(self):
        sub = Subscription(date(2023, 4, 1), 1000)
        sub.change_plan(date(2023, 4, 16), 3000)
        self.assertEqual(sub.invoice(1), [("plan", 3000), ("proration", 1000)])
