schema: 1
category: complex
labelled_by: model
prompt: |
  The matching engine only handles plain limit orders. Implement the rest of the rule book in README.md:
  time in force, icebergs, self-trade prevention, stop orders and `amend`. `Order` already has the fields.
test_command: python -m unittest discover -s tests -v
