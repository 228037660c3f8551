import unittest

from matchbook.engine import Engine
from matchbook.orders import Order


class EngineTest(unittest.TestCase):
    def test_limit_orders(self):
        engine = Engine()
        engine.submit(Order("a", "ann", "sell", 10, 5))
        self.assertEqual(engine.submit(Order("b", "bo", "buy", 11, 8)), [("b", "a", 10, 5)])
        self.assertEqual(engine.depth("buy"), [(11, 3)])

    def test_iceberg_hides(self):
        engine = Engine()
        engine.submit(Order("a", "ann", "sell", 10, 50, display=5))
        self.assertEqual(engine.depth("sell"), [(10, 5)])
