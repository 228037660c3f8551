schema: 1
category: bugfix
labelled_by: model
prompt: |
  Our cache throws out entries that are in constant use, and sometimes drops a live entry
  while expired ones are still taking up room. Make eviction behave as the README describes.
test_command: python -m unittest discover -s tests -v
