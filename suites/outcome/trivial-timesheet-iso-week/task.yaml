schema: 1
category: trivial
labelled_by: model
prompt: |
  Payroll works in ISO weeks, but the timesheet splits the week around New Year in two and some
  years' week numbers are off by one. Make it use ISO weeks throughout, keeping the label format.
test_command: python -m unittest discover -s tests -v
