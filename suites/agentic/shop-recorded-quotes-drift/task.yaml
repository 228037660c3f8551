schema: 1
category: output-heavy
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  Since the pricing clean-up was merged, `tests/test_recorded_quotes.py` fails for a lot of carts. It
  replays quotes recorded from production before the clean-up, and those are right. Get pricing back
  in line with them and with the README. Do not change the recordings.
test_command: python -m unittest discover -s tests -v
