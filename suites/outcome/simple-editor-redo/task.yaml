schema: 1
category: simple
labelled_by: model
prompt: |
  Give `History` a `redo()`, a depth limit and a modified flag.

  - `redo()` reverses the last undo and returns the current text; with nothing to redo it changes nothing.
  - An edit discards what could be redone. An edit that leaves the text as it is does nothing at all.
  - `History(text, limit=N)` keeps at most N undo steps, dropping the oldest. 0 means no undo; the default is no limit.
  - `mark_saved()` notes the current step, and the property `modified` is False exactly when the history
    is on that step. Reaching the same text by fresh edits still counts as modified. A new history starts saved.
test_command: python -m unittest discover -s tests -v
