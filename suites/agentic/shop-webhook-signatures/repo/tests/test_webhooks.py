from support import ShopCase

from tillpoint.webhooks import Receiver


class ForgedTest(ShopCase):
    def test_wrong_signature(self):
        receiver = Receiver(self.shop, ["dummy"], lambda: 5000)
        self.assertEqual(
            receiver.handle({"Pay-Signature": "t=5000,v1=00"}, b'{"id": "e", "type": "ping"}'), 401
        )
