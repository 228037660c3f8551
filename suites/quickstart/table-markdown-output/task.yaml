schema: 1
category: feature
labelled_by: model
prompt: |
  Add `Table.markdown()`, which returns the table as Markdown with no final newline. Rows look
  like `| a | b |`, without padding. The row under the header has `---:` for numeric columns (as
  the README defines them) and `---` for the rest. Cells read as they do in the other formats,
  except that in cells and headers `|` becomes `\|` and a newline becomes `<br>`.
test_command: python -m unittest discover -s tests -v
