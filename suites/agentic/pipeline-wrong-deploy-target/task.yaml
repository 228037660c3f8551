schema: 1
category: medium-fix
labelled_by: model
base: ../_codebases/beltline
prompt: |
  A preview job deployed to production yesterday. Its pipeline sets `TARGET = "staging"` under `[env]`, and only the
  release job sets `TARGET = "production"`. While looking into it, somebody tried to blank a variable with an override,
  to no effect, and somebody else got a cached staging build although they had overridden `TARGET`. There is also a
  report of a retry that saw leftovers from the attempt before it.

  Make variables behave as the README says, from the pipeline file through to the cache.
test_command: python -m unittest discover -s tests -v
