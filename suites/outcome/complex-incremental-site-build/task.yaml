schema: 1
category: complex
labelled_by: model
prompt: |
  Every build of the documentation site runs every rule, which now takes minutes. Make `Builder`
  incremental as README.md describes: never a stale result, and never a rule run that the README does not call for.
test_command: python -m unittest discover -s tests -v
