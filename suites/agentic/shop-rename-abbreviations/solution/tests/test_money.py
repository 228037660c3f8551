import unittest

from tillpoint import errors, money


class MoneyTest(unittest.TestCase):
    def test_parse(self):
        self.assertEqual(money.parse_amount("12.99"), 1299)
        self.assertRaises(errors.InvalidInput, money.parse_amount, "1.234")

    def test_print(self):
        self.assertEqual([money.format_amount(n) for n in (5, -150)], ["0.05", "-1.50"])

    def test_allocation_adds_up(self):
        self.assertEqual(money.allocate(100, [1, 2, 4]), [14, 29, 57])
