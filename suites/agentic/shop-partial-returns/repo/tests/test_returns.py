from support import ShopCase


class SimpleReturnTest(ShopCase):
    def test_one_of_two(self):
        order = self.buy({"MUG": 2})
        self.shop.ship(order.id)
        self.assertEqual(self.shop.take_return(order.id, {"MUG": 1}), 1546)
