import unittest

from till import Cart, Coupon


class CartTest(unittest.TestCase):
    def test_empty_cart(self):
        self.assertEqual(Cart(20).total(), 0)

    def test_quantity(self):
        self.assertEqual(Cart().add("pen", 150, 3).total(), 450)

    def test_adding_twice(self):
        self.assertEqual(Cart().add("pen", 150).add("pen", 150).total(), 300)

    def test_remove(self):
        self.assertEqual(Cart().add("pen", 150).remove("pen").total(), 0)

    def test_bad_quantity(self):
        with self.assertRaises(ValueError):
            Cart().add("pen", 150, 0)

    def test_tax(self):
        self.assertEqual(Cart(20).add("pen", 1000).tax(), 200)

    def test_half_rounds_up(self):
        self.assertEqual(Cart(10).add("pen", 25).tax(), 3)

    def test_exempt_goods(self):
        self.assertEqual(Cart(20).add("bread", 300, taxable=False).tax(), 0)

    def test_fixed_coupon(self):
        self.assertEqual(Cart(0, Coupon(cents=50)).add("pen", 150).total(), 100)

    def test_receipt(self):
        self.assertEqual(Cart().add("pen", 105).receipt(), ["1 x pen 1.05", "total 1.05"])

    def test_tax_after_coupon(self):
        self.assertEqual(Cart(20, Coupon(percent=10)).add("lamp", 10000).total(), 10800)

    def test_mixed_cart(self):
        self.assertEqual(
            Cart(20, Coupon(cents=1000)).add("lamp", 3000).add("rice", 1000, taxable=False).tax(),
            450,
        )

    def test_large_coupon(self):
        c = Cart(20, Coupon(cents=900)).add("pen", 150)
        self.assertEqual((c.discount(), c.tax(), c.total()), (150, 0, 0))

    def test_empty_with_coupon(self):
        self.assertEqual(Cart(20, Coupon(cents=500)).total(), 0)

    def test_share_rounds_up(self):
        self.assertEqual(
            Cart(50, Coupon(cents=1)).add("pen", 101).add("egg", 101, taxable=False).tax(), 50
        )
