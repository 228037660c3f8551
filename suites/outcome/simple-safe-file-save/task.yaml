schema: 1
category: simple
labelled_by: model
prompt: |
  A crash while saving leaves a half-written file. Make the `saving` context manager all-or-nothing.

  - The target is untouched until the block ends normally, and is then replaced in one step.
  - If the block raises anything, even `KeyboardInterrupt`, the exception propagates and the target stays as it was (or absent).
  - No temporary file is left behind, and no other file in the folder is disturbed.
  - An existing file keeps its permission bits. A new one gets what a plain `open` would give it.
  - Two saves of one path may overlap; the one that finishes last wins.
  - The path may still be a string or a `Path`.
test_command: python -m unittest discover -s tests -v
