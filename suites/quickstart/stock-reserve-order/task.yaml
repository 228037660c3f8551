schema: 1
category: feature
labelled_by: model
prompt: |
  Add `Stock.reserve_order(order_id, lines)`, where `lines` is a list of `(sku, quantity)` pairs.
  It reserves the whole order or nothing. A SKU may be on several lines. If anything is short,
  raise `Shortage` with `missing` giving the shortfall of every short SKU. A quantity below 1 on
  any line, an empty order, or an id that already holds a reservation is a `ValueError`.
  `release` and `ship` must work on such orders.
test_command: python -m unittest discover -s tests -v
