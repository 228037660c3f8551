"""Products, and the supplier's CSV file that they come from."""

import csv
import io
from dataclasses import dataclass

from .errors import NotFound
from .money import parse_amount


@dataclass(frozen=True)
class Product:
    sku: str
    name: str
    price: int
    tax_class: str
    wt: int


class Catalog:
    def __init__(self, products=()):
        self.products = {product.sku: product for product in products}

    def get(self, sku):
        if sku not in self.products:
            raise NotFound(f"no product {sku}")
        return self.products[sku]

    @classmethod
    def from_csv(cls, text):
        return cls(
            Product(
                sku=row["sku"],
                name=row["name"],
                price=parse_amount(row["price"]),
                tax_class=row["tax_class"],
                wt=int(row["wt"]),
            )
            for row in csv.DictReader(io.StringIO(text))
        )
