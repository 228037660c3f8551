schema: 1
category: bugfix
labelled_by: model
prompt: |
  A meeting cannot be booked for 10:00 when the previous one ends at 10:00, yet last week
  someone booked 09:00-12:00 right over a 10:00-11:00 meeting. People also say that a refused
  move makes their meeting vanish. Please fix all three.
test_command: python -m unittest discover -s tests -v
