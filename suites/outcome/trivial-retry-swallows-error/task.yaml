schema: 1
category: trivial
labelled_by: model
prompt: |
  When every attempt fails, `retry` waits one more time for nothing and then returns `None`. It
  should raise the last attempt's exception at once instead. Errors marked permanent should
  never be retried, whatever `on` says: add that too.
test_command: python -m unittest discover -s tests -v
