schema: 1
category: trivial
labelled_by: model
prompt: |
  The `X-Api-Key` header is showing up in our request logs, and so is the `api_key` query
  parameter. Mask the values of both, as we do for the other secrets. Leave the rest of the
  line as it is.
test_command: python -m unittest discover -s tests -v
