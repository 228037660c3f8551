import unittest

from tallyboard.rollup import increase
from tallyboard.store import Store


class RollupTest(unittest.TestCase):
    def test_one_host_restarts(self):
        store = Store()
        for host, values in (("a", (1000, 1010, 1020)), ("b", (500, 510, 5))):
            for time, value in zip((0, 10, 20), values):
                store.add({"host": host}, time, value)
        self.assertAlmostEqual(increase(store, 0, 60, 60)[()][0], 35)
