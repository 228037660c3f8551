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

    def test_repeated_sku(self):
        s = Stock(nut=5)
        s.reserve_order(1, [("nut", 2), ("nut", 2)])
        s.reserve(1, "nut", 1)
        self.assertEqual(s.held("nut"), 5)
        s.release(1)
        self.assertEqual(s.held("nut"), 0)

    def test_every_shortfall(self):
        s = Stock(nut=5, bolt=1)
        s.reserve(9, "nut", 1)
        with self.assertRaises(Shortage) as caught:
            s.reserve_order(1, [("bolt", 1), ("nut", 3), ("nut", 3), ("pin", 4)])
        self.assertEqual(caught.exception.missing, {"nut": 2, "pin": 4})
        self.assertEqual(s.held("bolt"), 0)
        s.reserve_order(1, [("bolt", 1)])

    def test_negative_line(self):
        s = Stock(nut=5)
        with self.assertRaises(ValueError):
            s.reserve_order(1, [("nut", 3), ("nut", -1)])
        self.assertEqual(s.held("nut"), 0)

    def test_empty_order(self):
        with self.assertRaises(ValueError):
            Stock().reserve_order(1, [])

    def test_id_in_use(self):
        s = Stock(nut=5)
        s.reserve(1, "nut", 1)
        with self.assertRaises(ValueError):
            s.reserve_order(1, [("nut", 1)])
        self.assertEqual(s.held("nut"), 1)
