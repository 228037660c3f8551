schema: 1
category: medium
labelled_by: model
prompt: |
  The log shipper loses lines every night at rotation, and now and then ships half a line or dies on
  a UnicodeDecodeError. Make `Follower` do what its docstring says. Checkpoint files written by the
  version now in production (see `checkpoint.py`) must still be honoured after the upgrade.
test_command: python -m unittest discover -s tests -v
