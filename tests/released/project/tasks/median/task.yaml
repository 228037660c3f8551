schema: 1
category: bugfix
# Describe the problem, and state everything that the hidden tests check.
prompt: |
  `median` in averages.py is wrong for a list of even length: it should give the mean of the two
  middle values. It must not reorder the list that it is given.
# Visible tests, which the agent is told of:
# test_command: python -m unittest discover -s tests
