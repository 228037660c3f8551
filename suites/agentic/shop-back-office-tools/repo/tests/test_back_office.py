from support import ShopCase


class BackOfficeTest(ShopCase):
    def test_price_import(self):
        from tillpoint import price_import

        self.assertEqual(
            price_import.apply(self.catalog, "sku,price\nTEA,8.25\n"), {"TEA": (750, 825)}
        )

    def test_packing(self):
        from tillpoint import packing

        self.assertEqual(packing.pack(self.catalog, {"TEA": 3}, 500), [{"TEA": 2}, {"TEA": 1}])
