import unittest
from datetime import date, datetime

from shiftpay.overtime import weekly_totals


class OvertimeTest(unittest.TestCase):
    def test_no_shifts(self):
        self.assertEqual(weekly_totals([]), {})

    def test_long_day(self):
        shifts = [(datetime(2024, 1, 2, 6), datetime(2024, 1, 2, 19))]
        self.assertEqual(weekly_totals(shifts), {date(2024, 1, 1): (480, 240, 60)})
