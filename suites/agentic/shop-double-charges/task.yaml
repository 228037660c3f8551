schema: 1
category: security
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  When the card provider times out, customers press "Pay" again and some are charged twice; staff do the
  same with cancellations and refund twice. We also found full card numbers in our records.

  Give `Shop.checkout` an optional `request_id`, which the browser makes up and resends unchanged. For one
  customer and request id, the card is charged at most once and there is at most one order, however many
  calls time out (`GatewayTimeout` still reaches the caller, and a failed checkout still leaves nothing
  reserved or booked). A repeat after success returns the same order. A repeat after a timeout books the
  price of the first attempt, even if the catalogue has changed. Reusing an id with other items, another
  country or another coupon is `InvalidInput`, unless the earlier attempt was its first and was declined or
  out of stock: that leaves the id free. Different customers may happen to send the same id, and calls
  without an id are separate purchases.

  `Shop.cancel` must refund only once when it is called again after a timeout.

  `Order.card` and the audit trail must show a card as `****` plus its last four digits, also when it was
  typed with spaces, and the shop must keep the full number nowhere. `gateway.py` mirrors the provider's
  API, so leave it as it is.
test_command: python -m unittest discover -s tests -v
