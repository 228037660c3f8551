schema: 1
category: trivial
labelled_by: model
prompt: |
  With 21 results at 10 per page, the last result cannot be reached. Fix the page count.
test_command: python -m unittest discover -s tests -v
