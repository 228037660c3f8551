import unittest
from datetime import date

from timesheet import week_label, week_start, weekly_hours


class TimesheetTest(unittest.TestCase):
    def test_label(self):
        self.assertEqual(week_label(date(2024, 2, 14)), "2024-W07")

    def test_start(self):
        self.assertEqual(week_start("2024-W07"), date(2024, 2, 12))

    def test_totals(self):
        self.assertEqual(
            weekly_hours([(date(2025, 6, 2), 3), (date(2025, 6, 8), 4)]), [("2025-W23", 7)]
        )

    def test_new_year(self):
        self.assertEqual(
            weekly_hours([(date(2024, 12, 30), 3), (date(2025, 1, 2), 4)]), [("2025-W01", 7)]
        )

    def test_january_in_old_year(self):
        self.assertEqual(week_label(date(2021, 1, 3)), "2020-W53")

    def test_start_is_iso(self):
        self.assertEqual(week_start("2025-W01"), date(2024, 12, 30))
        self.assertEqual(week_start("2020-W53"), date(2020, 12, 28))
