from support import ShopCase


class SimpleRepeatTest(ShopCase):
    def test_second_press(self):
        first = self.buy({"MUG": 1}, request_id="r")
        self.assertEqual(self.buy({"MUG": 1}, request_id="r").id, first.id)
        self.assertEqual(len(self.gateway.movements), 1)
