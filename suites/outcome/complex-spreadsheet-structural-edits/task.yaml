schema: 1
category: complex
labelled_by: model
prompt: |
  Users want to insert and delete rows and columns, and to cut and paste blocks, without breaking their
  formulas. Add `insert`, `delete` and `move` to `Workbook` as README.md describes them.
test_command: python -m unittest discover -s tests -v
