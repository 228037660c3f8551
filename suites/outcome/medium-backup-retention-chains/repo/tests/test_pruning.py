import unittest
from datetime import datetime, timezone

from keepset.policy import Backup, Policy
from keepset.pruning import plan


def on(day):
    return datetime(2024, 3, day, tzinfo=timezone.utc)


class PlanTest(unittest.TestCase):
    def test_last(self):
        self.assertEqual(plan([Backup("a", on(1)), Backup("b", on(2))], Policy(last=1)), ["a"])

    def test_parent_is_kept(self):
        self.assertEqual(plan([Backup("a", on(1)), Backup("b", on(2), "a")], Policy(last=1)), [])
