import unittest

from depot import Shortage, Stock


class StockTest(unittest.TestCase):
    def test_receive(self):
        s = Stock(nut=1)
        s.receive("nut", 2)
        self.assertEqual(s.on_hand("nut"), 3)

    def test_unknown_sku(self):
        self.assertEqual(Stock().available("nut"), 0)

    def test_bad_quantity(self):
        with self.assertRaises(ValueError):
            Stock().receive("nut", 0)

    def test_reserve(self):
        s = Stock(nut=5)
        s.reserve(1, "nut", 2)
        self.assertEqual(s.available("nut"), 3)

    def test_shortage(self):
        with self.assertRaises(Shortage):
            Stock(nut=1).reserve(1, "nut", 2)

    def test_release(self):
        s = Stock(nut=5)
        s.reserve(1, "nut", 2)
        s.release(1)
        self.assertEqual(s.available("nut"), 5)

    def test_ship(self):
        s = Stock(nut=5)
        s.reserve(1, "nut", 2)
        s.ship(1)
        self.assertEqual(s.on_hand("nut"), 3)

    def test_write_off(self):
        s = Stock(nut=5)
        s.write_off("nut", 1)
        self.assertEqual(s.on_hand("nut"), 4)

    def test_low(self):
        self.assertEqual(Stock(nut=5, bolt=1).low(2), ["bolt"])

    def test_whole_order(self):
        s = Stock(nut=5, bolt=1)
        s.reserve_order(1, [("nut", 2), ("bolt", 1)])
        self.assertEqual(s.ship(1), {"nut": 2, "bolt": 1})
