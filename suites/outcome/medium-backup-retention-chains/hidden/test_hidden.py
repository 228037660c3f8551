import unittest
from datetime import datetime, timedelta, timezone

from keepset.policy import Backup, Policy
from keepset.pruning import plan, prune


def on(name, day, parent=None, **flags):
    return Backup(name, datetime(2024, 3, 1, tzinfo=timezone.utc) + timedelta(days=day), parent, **flags)


def at(name, stamp):
    return Backup(name, datetime.fromisoformat(stamp))


class Hidden(unittest.TestCase):
    def test_unrestorable_take_no_slot(self):
        backups = [on("good", 1), on("torn", 0, complete=False), on("x", 3, "torn"), on("y", 4, "x"), on("orphan", 5, "gone")]
        self.assertCountEqual(plan(backups, Policy(last=1, daily=1)), ["torn", "x", "y", "orphan"])

    def test_pinned_and_running_hold_ancestors(self):
        backups = [on("a", 1), on("b", 2, "a"), on("pin", 3, "b", pinned=True, complete=False), on("c", 4)]
        backups += [on("d", 5), on("e", 6), on("run", 7, "c", complete=False)]
        self.assertEqual(plan(backups, Policy(last=1)), ["d"])

    def test_nothing_restorable(self):
        self.assertEqual(plan([on("run", 1, complete=False), on("o", 2, "gone")], Policy(last=1)), ["o"])

    def test_policy_zone(self):
        backups = [at("a", "2024-03-01T21:00+00:00"), at("b", "2024-03-01T23:00+00:00"), at("c", "2024-03-01T20:00-08:00")]
        self.assertEqual(plan(backups, Policy(daily=2, zone=timezone(timedelta(hours=2)))), ["b"])

    def test_iso_week_spans_new_year(self):
        backups = [at(day, day + "T12:00+00:00") for day in ("2024-01-02", "2024-12-30", "2025-01-02")]
        self.assertEqual(plan(backups, Policy(weekly=2, daily=1)), ["2024-12-30"])

    def test_children_first_despite_clocks(self):
        backups = [on("mid", 1, "root"), on("leaf", 2, "mid"), on("root", 3), on("new", 9)]
        self.assertEqual(plan(backups, Policy(last=1)), ["leaf", "mid", "root"])

    def test_failed_delete(self):
        backups = [on("a", 1), on("b", 2, "a"), on("c", 3, "b"), on("d", 4, "c"), on("side", 5, "a"), on("new", 9)]
        done = []

        def delete(name):
            if name == "c":
                raise PermissionError(name)
            done.append(name)

        self.assertEqual(prune(backups, Policy(last=1), delete), done)
        self.assertCountEqual(done, ["d", "side"])

    def test_bad_policy(self):
        for counts in ({}, {"last": 2, "daily": -1}):
            with self.assertRaises(ValueError):
                plan([on("a", 1)], Policy(**counts))

    def test_incremental_takes_a_slot_and_holds_its_chain(self):
        backups = [on("c", 4, "b"), on("b", 2, "a"), on("a", 1), on("full", 3)]
        self.assertEqual(plan(backups, Policy(last=1)), ["full"])
