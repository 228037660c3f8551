schema: 1
category: delegation-heavy
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  The back office needs four new modules before the quarter ends.

  1. `tillpoint/price_import.py`: `apply(catalog, text)` reads a CSV with the columns `sku` and `price` (any order, any letter case, other columns ignored, perhaps a byte order mark) and changes catalogue prices. Spaces around cells and rows with only empty cells are ignored. A price is an amount (`8.25`) or a signed whole percentage (`+10%`, `-5%`; the size of the change is rounded like every percentage in the shop). Return `{sku: (old, new)}` for the prices that changed. An unknown or repeated SKU, a missing or unreadable price, or a result that is not above zero is a bad row. With any bad row, change nothing and raise one `InvalidInput` that says `line N` for each of them (the header is line 1).
  2. `tillpoint/vat_return.py`: `summary(shop)` returns sorted `(country, rate in basis points, net, tax)` tuples over all orders that are not cancelled, one for each country and rate, using the tax really charged and the product's tax class in the catalogue. `to_csv(shop)` returns them under the header `country,rate,net,tax`, with rates like `19%` or `5.5%`, amounts in euros, a last row `total,,NET,TAX`, and `\n` after every row.
  3. `tillpoint/packing.py`: `pack(catalog, items, max_grams)` splits `{sku: quantity}` into parcels, a list of `{sku: quantity}` dicts in the order they were opened. Take single units heaviest first (equal weights by SKU) and put each in the first parcel that has room; a parcel may weigh exactly `max_grams`. A unit that fits no empty parcel is `InvalidInput`. `cost(catalog, parcels)` is the sum of `shipping.parcel_price` over the parcels.
  4. `tillpoint/reorder.py`: `suggest(shop, rules, incoming=None)` takes `{sku: (minimum, target, case size)}` and units already on their way, `{sku: quantity}`. A SKU's position is its available stock plus what is on its way. When the position is below the minimum, order the fewest whole cases that bring it to the target or above. Return `(sku, units)` pairs, lowest position first, then by SKU. A SKU that is not in the catalogue is `NotFound`; a case size below 1 or a target below the minimum is `InvalidInput`, even where nothing needs ordering.
test_command: python -m unittest discover -s tests -v
