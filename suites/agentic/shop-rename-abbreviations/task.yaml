schema: 1
category: mechanical
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  Five abbreviated names in tillpoint keep confusing people. Rename each one everywhere it is used,
  tests and README included, and leave no alias behind. Behaviour, command-line options and file
  formats must stay as they are.

  1. Rename the function `calc_tax` in `tillpoint/tax.py` to `tax_for`.
  2. Rename the method `Inventory.avail` in `tillpoint/inventory.py` to `available`.
  3. Rename the field `Product.wt` in `tillpoint/catalog.py` to `weight_grams`. The supplier's CSV header does not change.
  4. Rename the method `Ledger.bal` in `tillpoint/ledger.py` to `balance`.
  5. Rename the function `fmt` in `tillpoint/money.py` to `format_amount`.
test_command: python -m unittest discover -s tests -v
