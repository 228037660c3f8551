schema: 1
category: trivial
labelled_by: model
prompt: |
  Searching the catalogue for `100%` also finds "1000 screws". Whatever the user types should be
  matched literally. Everything else about the search stays as it is.
test_command: python -m unittest discover -s tests -v
