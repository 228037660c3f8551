schema: 1
category: trivial
labelled_by: model
prompt: |
  Rename the `size` parameter of `fit` to `max_edge`. Outside callers still pass `size=`, so that
  must keep working, with a `DeprecationWarning` that points at the caller's line. Giving both is
  a `TypeError`. Positional calls, and our own code, must not warn.
test_command: python -m unittest discover -s tests -v
