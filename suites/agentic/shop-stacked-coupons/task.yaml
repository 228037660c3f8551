schema: 1
category: no-delegation
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  Marketing wants several coupons on one order. The `coupon` argument of `quote` and `Shop.checkout`
  should take a list of coupons as well as one coupon or None, and `Coupon` gains two optional fields:
  `skus` (the SKUs it covers; None, the default, covers all) and `exclusive` (default False).

  Coupons that stack are applied one after another: percentages before fixed amounts, and within each kind
  by code. Each works on what is left of the lines it covers after the coupons before it, never takes more
  than that, and is spread over those lines in proportion to what is left, as `money.allocate` does. A
  minimum is compared with the undiscounted price of the covered lines. A code given twice counts once.

  An exclusive coupon combines with nothing. The choices are therefore all the other coupons stacked, or
  any one exclusive coupon alone, and the customer gets the choice with the lowest `total`, tax and shipping
  included. On a tie the stack wins, then the earliest code. The stack is a choice even when it is empty.
  `Quote.applied` is a tuple of `(code, cents)` in the order applied, without coupons that took nothing off.
  A single ordinary coupon must price exactly as it does today.
test_command: python -m unittest discover -s tests -v
