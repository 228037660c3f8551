schema: 1
category: complex
labelled_by: model
prompt: |
  Transactions in `docshelf` write straight into the shared table, so concurrent requests see each other's
  half-done work and a rollback can wipe out someone else's commit. Rebuild them to give the guarantees in
  README.md. Transactions interleave on a single thread; no locking is needed.
test_command: python -m unittest discover -s tests -v
