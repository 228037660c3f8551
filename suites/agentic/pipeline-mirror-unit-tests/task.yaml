schema: 1
category: mechanical
labelled_by: model
base: ../_codebases/beltline
prompt: |
  Five helper modules have no tests of their own. Add a `unittest` file for each, mirroring the source tree. The tests
  must pass on the code as it is, and fail if any behaviour that a docstring or a default argument promises is
  broken, edge cases and errors included. Call the functions directly, in the test's own process, and do not change
  anything under `beltline/`.

  1. Write `tests/test_durations.py` for `beltline/durations.py`.
  2. Write `tests/test_versions.py` for `beltline/versions.py`.
  3. Write `tests/test_globs.py` for `beltline/globs.py`.
  4. Write `tests/test_variables.py` for `beltline/variables.py`.
  5. Write `tests/test_backoff.py` for `beltline/backoff.py`.
test_command: python -m unittest discover -s tests -v
