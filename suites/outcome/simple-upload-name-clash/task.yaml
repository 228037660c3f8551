schema: 1
category: simple
labelled_by: model
prompt: |
  Uploads with the same name overwrite each other. Make `free_name(name, taken)` pick an unused name.

  - Names clash regardless of letter case. A free name is returned as it is, and the upload's own case is always kept.
  - Otherwise put ` (2)`, ` (3)` and so on before the extension, using the first that is free.
  - If the name already has such a counter just before its extension, count on from it: `a (7).txt` becomes `a (8).txt`.
  - The extension starts at the last dot, except that `.tar.gz` and `.tar.xz` (in any case) are one extension, and
    a leading dot (`.env`) does not start one.
  - `taken` may be any iterable.
test_command: python -m unittest discover -s tests -v
