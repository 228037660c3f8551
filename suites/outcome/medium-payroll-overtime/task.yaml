schema: 1
category: medium
labelled_by: model
prompt: |
  Payroll only knows the weekly 40-hour rule, and books a night shift wholly to the day it starts.
  The new agreement is in README.md. Update `weekly_totals` to follow it.
test_command: python -m unittest discover -s tests -v
