import unittest

from tallyboard.rollup import increase
from tallyboard.store import Store


class Hidden(unittest.TestCase):
    def setUp(self):
        self.store = Store()

    def add(self, *samples, **labels):
        for time, value in samples:
            self.store.add(labels, time, value)

    def bars(self, *args, **options):
        found = increase(self.store, *args, **options)
        return {group: [None if v is None else round(v, 6) for v in bars] for group, bars in found.items()}

    def test_restart_and_join(self):
        self.add((0, 1000), (60, 1060), (120, 30), host="a")
        self.add((70, 9000), (110, 9004), host="b")
        self.assertEqual(self.bars(0, 120, 60), {(): [60, 34]})

    def test_spread_beyond_range_and_short_last_bucket(self):
        self.add((0, 0), (200, 50))
        self.assertEqual(self.bars(25, 100, 30), {(): [7.5, 7.5, 3.75]})

    def test_unknown_is_not_zero(self):
        self.add((300, 5), (600, 5), (901, 70), (1200, 80))
        self.assertEqual(self.bars(0, 1500, 300), {(): [None, 0, None, 10, None]})

    def test_late_and_replaced(self):
        self.add((20, 30), (0, 10), (10, 99), (10, 15))
        self.assertEqual(self.bars(0, 20, 10), {(): [5, 15]})

    def test_failed_scrapes(self):
        nan = float("nan")
        self.add((0, 10), (10, nan), (20, 30), (20, nan))
        self.assertEqual(self.bars(0, 20, 10), {(): [10, 10]})

    def test_label_order_and_groups(self):
        self.add((0, 1), host="a", zone="eu")
        self.add((10, 4), zone="eu", host="a")
        self.add((5, 7), host="b")
        self.assertEqual(self.bars(0, 10, 10, by=("zone", "host")), {("eu", "a"): [3], ("", "b"): [None]})
