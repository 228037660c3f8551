schema: 1
category: trivial
labelled_by: model
prompt: |
  `backup --retries 0` still retries three times. Anything given on the command line must beat
  the config file, and anything in the config file must beat the defaults.
test_command: python -m unittest discover -s tests -v
