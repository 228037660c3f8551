schema: 1
category: bugfix
labelled_by: model
prompt: |
  Customers who use a coupon are charged too much tax: a 100.00 taxable order with 10% off
  and 20% tax comes to 110.00 and should be 108.00. Make the totals follow the pricing rules
  in the README, for both kinds of coupon and for carts that hold tax-exempt goods.
test_command: python -m unittest discover -s tests -v
