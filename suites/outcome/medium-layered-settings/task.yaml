schema: 1
category: medium
labelled_by: model
prompt: |
  Operators report that `retries` from their settings file is ignored, that `RELAY_TLS_VERIFY=false`
  turns verification on, and that the second `load()` in a process sees values from the first.
  Bring `relayconf` in line with README.md, including `origin`, which is not written yet.
test_command: python -m unittest discover -s tests -v
