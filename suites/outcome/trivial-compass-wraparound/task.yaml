schema: 1
category: trivial
labelled_by: model
prompt: |
  The autopilot turns 340 degrees to port to get from heading 350 to heading 10, and the display
  crashes on headings just short of north. Fix both, in line with the docstrings.
test_command: python -m unittest discover -s tests -v
