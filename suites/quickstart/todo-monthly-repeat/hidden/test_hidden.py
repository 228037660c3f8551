import unittest

from chores import TodoList


def listed(due="2025-01-15", repeat=None, completed=0):
    todo = TodoList()
    todo.add("rent", due, repeat)
    for _ in range(completed):
        todo.complete(1)
    return todo


class TodoTest(unittest.TestCase):
    def test_numbers_rise(self):
        self.assertEqual(listed().add("bins", "2025-01-01"), 2)

    def test_blank_title(self):
        with self.assertRaises(ValueError):
            listed().add(" ", "2025-01-01")

    def test_unknown_rule(self):
        with self.assertRaises(ValueError):
            listed(repeat="often")

    def test_complete_removes(self):
        self.assertEqual(len(listed(completed=1)), 0)

    def test_daily(self):
        self.assertEqual(listed(repeat="daily", completed=1).due(1), "2025-01-16")

    def test_weekly(self):
        self.assertEqual(listed(repeat="weekly", completed=3).due(1), "2025-02-05")

    def test_overdue(self):
        self.assertEqual(listed().overdue("2025-01-16"), ["rent"])

    def test_due_today(self):
        self.assertEqual(listed().overdue("2025-01-15"), [])

    def test_round_trip(self):
        self.assertEqual(TodoList.load(listed().dump()).due(1), "2025-01-15")

    def test_monthly(self):
        self.assertEqual(listed(repeat="monthly", completed=1).due(1), "2025-02-15")

    def test_month_ends(self):
        self.assertEqual(
            [listed("2024-01-31", "monthly", n).due(1) for n in (1, 2, 3)],
            ["2024-02-29", "2024-03-31", "2024-04-30"],
        )

    def test_year_end(self):
        self.assertEqual(listed("2025-11-30", "monthly", 2).due(1), "2026-01-30")

    def test_day_is_saved(self):
        t = TodoList.load(listed("2025-01-30", "monthly", 1).dump())
        t.complete(1)
        self.assertEqual(t.due(1), "2025-03-30")

    def test_old_file(self):
        t = TodoList.load(
            '{"last": 1, "tasks": {"1": {"title": "a", "due": "2025-01-01", "repeat": "daily"}}}'
        )
        t.complete(1)
        self.assertEqual(t.due(1), "2025-01-02")
