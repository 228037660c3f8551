schema: 1
category: medium
labelled_by: model
prompt: |
  The requests dashboard shows huge spikes whenever one host restarts or a new one joins, and the
  per-minute bars add up to less than the hourly bar. Someone suggested capping outliers in the chart,
  but the numbers themselves should be right. Make `increase` return what README.md defines.
test_command: python -m unittest discover -s tests -v
