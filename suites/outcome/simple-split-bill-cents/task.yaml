schema: 1
category: simple
labelled_by: model
prompt: |
  `split` loses or invents cents. The shares must always add up to the total:

  - Everyone gets their exact share rounded down. Leftover cents go one each to those with the largest
    fractions cut off; on a tie, to whoever comes first in `weights`.
  - A refund (negative total) is the exact mirror of the same charge.
  - Weights are whole numbers. Zero is allowed and gets 0. A negative weight, or no positive one, is a `ValueError`.
  - It must be exact for totals of any size, and the result keeps the order of `weights`.
test_command: python -m unittest discover -s tests -v
