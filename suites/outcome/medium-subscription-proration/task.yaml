schema: 1
category: medium
labelled_by: model
prompt: |
  Two billing problems.

  A customer who signed up on 31 January has been billed on the 28th ever since February. And
  `Subscription.change_plan` only affects the next period: it should be prorated now. Finance's
  rules for both are in README.md; please make `invoice` follow them.
test_command: python -m unittest discover -s tests -v
