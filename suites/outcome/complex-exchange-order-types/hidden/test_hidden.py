import unittest

from matchbook.engine import Engine
from matchbook.orders import Order


class Hidden(unittest.TestCase):
    def setUp(self):
        self.engine = Engine()

    def buy(self, id, price, quantity, owner=None, side="buy", **more):
        return [tuple(t) for t in self.engine.submit(Order(id, owner or id, side, price, quantity, **more))]

    def sell(self, *args, **more):
        return self.buy(*args, side="sell", **more)

    def book(self):
        return self.engine.depth("buy"), self.engine.depth("sell")

    def test_iceberg_goes_to_the_back(self):
        self.sell("i", 10, 8, display=3)
        self.sell("p", 10, 2)
        self.assertEqual(self.buy("a", 10, 1), [("a", "i", 10, 1)])
        self.assertEqual(self.book(), ([], [(10, 4)]))
        self.assertEqual(self.buy("b", 10, 20, display=4), [("b", "i", 10, 2), ("b", "p", 10, 2), ("b", "i", 10, 3), ("b", "i", 10, 2)])
        self.assertEqual(self.book(), ([(10, 4)], []))

    def test_market_and_ioc_never_rest(self):
        self.sell("s", 10, 1)
        self.sell("t", 99, 1)
        self.assertEqual(self.buy("a", 10, 5, tif="IOC"), [("a", "s", 10, 1)])
        self.assertEqual(self.buy("b", None, 5), [("b", "t", 99, 1)])
        self.assertEqual(self.book(), ([], []))

    def test_fok_counts_hidden_but_not_own(self):
        self.sell("own", 10, 5, owner="me")
        self.sell("i", 10, 4, display=2)
        self.assertEqual(self.buy("a", 10, 5, owner="me", tif="FOK"), [])
        self.assertEqual(self.book(), ([], [(10, 7)]))
        self.assertEqual(self.buy("b", 10, 4, owner="me", tif="FOK"), [("b", "i", 10, 2)] * 2)
        self.assertEqual(self.book(), ([], []))

    def test_fok_blocked_when_slice_falls_behind_own_order(self):
        self.sell("i", 10, 50, display=2)
        self.sell("own", 10, 1, owner="me")
        self.assertEqual(self.buy("a", 10, 3, owner="me", tif="FOK", stp="cancel_taker"), [])
        self.assertEqual(self.buy("b", 10, 2, owner="me", tif="FOK", stp="cancel_taker"), [("b", "i", 10, 2)])

    def test_self_trade(self):
        self.buy("x", 11, 1)
        self.buy("own", 10, 9, owner="me", display=1)
        self.assertEqual(self.sell("a", 10, 3, owner="me", stp="cancel_taker"), [("a", "x", 11, 1)])
        self.assertEqual(self.book(), ([(10, 1)], []))
        self.assertEqual(self.sell("b", 10, 3, owner="me"), [])
        self.assertEqual(self.book(), ([], [(10, 3)]))
        self.assertFalse(self.engine.cancel("own"))

    def test_stop_queue_order(self):
        for price in range(10, 17):
            self.sell(f"s{price}", price, 1)
        for id, stop in (("cascade", 12), ("late", 11), ("first", 10), ("second", 9)):
            self.assertEqual(self.buy(id, None, 1, stop=stop), [])
        self.assertEqual([t[0] for t in self.buy("a", 11, 2)], ["a", "a", "first", "second", "late", "cascade"])

    def test_passing_price_triggers_and_taker_rests_first(self):
        self.sell("s", 10, 1)
        self.sell("t", 12, 1)
        self.sell("stop", None, 1, stop=10)
        self.assertEqual(self.buy("a", 12, 3), [("a", "s", 10, 1), ("a", "t", 12, 1), ("stop", "a", 12, 1)])

    def test_stop_on_submission_and_cancel(self):
        self.sell("s", 10, 9)
        self.buy("gone", None, 1, stop=10)
        self.assertEqual([self.engine.cancel("gone"), self.engine.cancel("gone")], [True, False])
        self.assertEqual(len(self.buy("a", 10, 1)), 1)
        self.assertEqual(self.buy("b", 10, 1, stop=10), [("b", "s", 10, 1)])
        self.buy("c", 9, 1, stop=11)
        self.assertEqual(self.book(), ([], [(10, 7)]))
        self.assertRaises(KeyError, self.engine.amend, "c", 9, 1)

    def test_amend_priority(self):
        self.sell("i", 10, 20, display=5)
        self.sell("p", 10, 2)
        self.sell("q", 10, 2)
        self.buy("a", 10, 2)
        self.engine.amend("i", 10, 10)
        self.engine.amend("p", 10, 3)
        self.engine.amend("q", 10, 2)
        self.assertEqual([t[1::2] for t in self.buy("b", 10, 9)], [("i", 3), ("q", 2), ("p", 3), ("i", 1)])
        self.assertRaises(ValueError, self.engine.amend, "i", 11, 0)
        self.engine.amend("i", 10, 2)
        self.assertEqual(self.book(), ([], [(10, 2)]))

    def test_amended_former_stop_crosses_and_triggers(self):
        self.buy("was", 5, 1, stop=10)
        for id, price in (("s", 10), ("t", 8)):
            self.sell(id, price, 1)
            self.buy(id + "b", price, 1)
        self.sell("u", 9, 2)
        self.buy("next", None, 1, stop=9)
        self.assertEqual(self.engine.amend("was", 9, 1), [("was", "u", 9, 1), ("next", "u", 9, 1)])

    def test_validation_and_ownership(self):
        self.assertRaises(ValueError, self.sell, "s", 10, 0)
        self.assertRaises(ValueError, self.sell, "s", 10, 1, display=0)
        order = Order("s", "s", "sell", 10, 2)
        self.engine.submit(order)
        self.buy("a", 10, 2)
        self.assertEqual(order, Order("s", "s", "sell", 10, 2))
        self.assertRaises(ValueError, self.buy, "a", 1, 1)
