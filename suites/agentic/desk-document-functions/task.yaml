schema: 1
category: mechanical
labelled_by: model
base: ../_codebases/deskline
prompt: |
  Five modules have no function docstrings. Give each of their top-level functions one in the style of
  `docs/docstrings.md`, without changing any code.

  1. Document the functions in `deskline/users.py`.
  2. Document the functions in `deskline/sessions.py`.
  3. Document the functions in `deskline/tickets.py`.
  4. Document the functions in `deskline/attachments.py`.
  5. Document the functions in `deskline/search.py`.
test_command: python -m unittest discover -s tests -v
