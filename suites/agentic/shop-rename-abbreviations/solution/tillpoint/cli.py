"""The command line."""

import argparse
import sys
from pathlib import Path

from .cart import Cart
from .catalog import Catalog
from .errors import ShopError
from .money import format_amount
from .pricing import quote
from .reports import SORT_FIELDS, product_rows


def main(argv=None):
    parser = argparse.ArgumentParser(prog="tillpoint")
    commands = parser.add_subparsers(dest="command", required=True)
    listing = commands.add_parser("list")
    listing.add_argument("catalog", type=Path)
    listing.add_argument("--sort", choices=SORT_FIELDS, default="sku")
    listing.add_argument("--fmt", choices=["text", "csv"], default="text")
    quoting = commands.add_parser("quote")
    quoting.add_argument("catalog", type=Path)
    quoting.add_argument("country")
    quoting.add_argument("items", nargs="+", metavar="SKU:QUANTITY")
    args = parser.parse_args(argv)
    try:
        catalog = Catalog.from_csv(args.catalog.read_text(encoding="utf-8"))
        if args.command == "list":
            for row in product_rows(catalog, args.sort):
                print(("," if args.fmt == "csv" else "  ").join(row))
        else:
            cart = Cart()
            for item in args.items:
                sku, quantity = item.split(":")
                cart.add(sku, int(quantity))
            print(format_amount(quote(catalog, cart, args.country).total))
    except (ShopError, OSError, ValueError) as error:
        print(f"tillpoint: {error}", file=sys.stderr)
        return 1
    return 0
