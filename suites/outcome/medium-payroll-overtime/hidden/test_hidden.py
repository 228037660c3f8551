import unittest
from datetime import date, datetime, time, timedelta

from shiftpay.overtime import weekly_totals

FIRST, SECOND = date(2024, 1, 1), date(2024, 1, 8)


def shift(day, hour, minutes, minute=0):
    start = datetime(2024, 1, day, hour, minute)
    return start, start + timedelta(minutes=minutes)


class Hidden(unittest.TestCase):
    def test_overtime_is_not_counted_twice(self):
        self.assertEqual(weekly_totals([shift(d, 8, 600) for d in range(1, 6)]), {FIRST: (2400, 600, 0)})
        self.assertEqual(weekly_totals([shift(d, 8, 540) for d in range(2, 8)]), {FIRST: (2400, 840, 0)})

    def test_seventh_day(self):
        shifts = [shift(7, 8, 540)] + [shift(d, 8, 60) for d in range(1, 7)]
        self.assertEqual(weekly_totals(shifts), {FIRST: (360, 480, 60)})
        self.assertEqual(weekly_totals(shifts, week_start=2), {date(2023, 12, 27): (120, 0, 0), date(2024, 1, 3): (720, 60, 0)})

    def test_ending_on_the_boundary_is_no_work_next_day(self):
        shifts = [shift(d, 23, 60) for d in (1, 3, 4, 5, 6, 7)]
        self.assertEqual(weekly_totals(shifts), {FIRST: (360, 0, 0)})

    def test_day_start_moves_the_week(self):
        self.assertEqual(weekly_totals([shift(8, 1, 300)], day_start=time(4, 30)), {FIRST: (210, 0, 0), SECOND: (90, 0, 0)})

    def test_shift_over_a_day_long(self):
        self.assertEqual(weekly_totals([shift(1, 22, 27 * 60)]), {FIRST: (660, 240, 720)})

    def test_double_punches_and_breaks(self):
        shifts = [shift(1, 12, 50, 10), shift(1, 8, 240), shift(1, 9, 30), shift(1, 13, 9, 11)]
        self.assertEqual(weekly_totals(shifts), {FIRST: (309, 0, 0)})

    def test_break_across_weeks(self):
        self.assertEqual(weekly_totals([shift(7, 23, 56), shift(8, 0, 10, 5)]), {FIRST: (60, 0, 0), SECOND: (15, 0, 0)})

    def test_empty_shift_bridges_nothing(self):
        shifts = [shift(1, 8, 60), shift(1, 9, 0, 8), shift(1, 9, 10, 16), shift(9, 8, 0)]
        self.assertEqual(weekly_totals(shifts), {FIRST: (70, 0, 0)})

    def test_backward_shift(self):
        with self.assertRaises(ValueError):
            weekly_totals([shift(1, 8, 240), shift(1, 10, -5)])
