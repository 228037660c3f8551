schema: 1
category: complex
labelled_by: model
prompt: |
  Resizing the web console chops off the right-hand side of the output, and East Asian text throws the
  columns out. Implement wide characters, combining marks and reflow on resize as README.md describes.
test_command: python -m unittest discover -s tests -v
