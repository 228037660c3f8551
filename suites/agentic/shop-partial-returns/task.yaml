schema: 1
category: medium-fix
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  Customers can only cancel before shipping. Add returns: `Shop.take_return(order_id, items, restock=True)`,
  where `items` maps SKU to quantity. It refunds the card and gives back the refunded cents.

  Only a `shipped` order can take a return (otherwise `StateError`), and it can take several. An empty
  return, a SKU that is not on the order, a quantity that is not a positive int, or more units than the
  customer still has is `InvalidInput`. Once k of a line's n units have come back, the line's refunds so
  far must be `net * k // n` plus `tax * k // n`, whatever the catalogue says today. Shipping is refunded
  with the return that brings back the last unit of the order, which then becomes `returned`.

  Each return is booked against the right ledger accounts, and the units go back on the shelf unless
  `restock` is false. `reports.units_sold` and `reports.spend_by_customer` must be net of returns and leave
  out anything that comes to zero. If a return is refused, by us or by the gateway, nothing changes.
test_command: python -m unittest discover -s tests -v
