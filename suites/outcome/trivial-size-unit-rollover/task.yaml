schema: 1
category: trivial
labelled_by: model
prompt: |
  The disk report shows `1024.0 KiB` for a file of 1048575 bytes. A figure that would be shown
  as 1024.0 should move up to the next unit (`1.0 MiB`), where there is one. Nothing else should change.
test_command: python -m unittest discover -s tests -v
