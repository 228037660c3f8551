import unittest
from datetime import date

from subbill.billing import Subscription
from subbill.periods import period


def april(price, *changes):
    sub = Subscription(date(2023, 4, 1), price)
    for day, new in changes:
        sub.change_plan(date(2023, 4, day), new)
    return sub


class Hidden(unittest.TestCase):
    def test_anchor_day_returns(self):
        signup = date(2023, 1, 31)
        self.assertEqual(period(signup, 1), (date(2023, 2, 28), date(2023, 3, 31)))
        self.assertEqual(period(signup, 13), (date(2024, 2, 29), date(2024, 3, 31)))

    def test_proration_uses_real_period_length(self):
        sub = Subscription(date(2023, 1, 31), 3100)
        sub.change_plan(date(2023, 3, 30), 6200)
        self.assertEqual(sub.invoice(2), [("plan", 6200), ("proration", 100)])
        self.assertEqual(sub.invoice(3), [("plan", 6200)])

    def test_halves_go_away_from_zero(self):
        self.assertEqual(april(100, (16, 105)).invoice(1), [("plan", 105), ("proration", 3)])
        self.assertEqual(april(100, (16, 95)).invoice(1), [("plan", 95), ("proration", -3)])

    def test_zero_lines_left_out(self):
        self.assertEqual(april(100, (5, 100), (30, 101)).invoice(1), [("plan", 101)])

    def test_backdated_and_corrected(self):
        sub = april(300, (21, 900), (11, 9000), (11, 600))
        self.assertEqual(sub.invoice(1), [("plan", 900), ("proration", 200), ("proration", 100)])

    def test_change_on_first_day(self):
        sub = april(300, (1, 600))
        sub.change_plan(date(2023, 5, 1), 900)
        self.assertEqual([sub.invoice(n) for n in range(3)], [[("plan", p)] for p in (600, 900, 900)])

    def test_credit_rolls_in_any_order(self):
        sub = april(6000, (16, 1000))
        expected = {
            1: [("plan", 1000), ("proration", -2500), ("credit_forward", 1500)],
            2: [("plan", 1000), ("credit_applied", -1500), ("credit_forward", 500)],
            3: [("plan", 1000), ("credit_applied", -500)],
            4: [("plan", 1000)],
        }
        for n in (3, 1, 4, 2, 2, 3):
            self.assertEqual(sub.invoice(n), expected[n])

    def test_exactly_zero_forwards_nothing(self):
        self.assertEqual(april(300, (16, 100)).invoice(1), [("plan", 100), ("proration", -100)])

    def test_backdating_after_an_invoice(self):
        sub = april(6000)
        sub.invoice(3)
        sub.change_plan(date(2023, 4, 16), 1000)
        self.assertEqual(sub.invoice(3), [("plan", 1000), ("credit_applied", -500)])

    def test_before_signup(self):
        with self.assertRaises(ValueError):
            april(1).change_plan(date(2023, 3, 31), 5)
