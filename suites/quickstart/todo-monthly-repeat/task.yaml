schema: 1
category: feature
labelled_by: model
prompt: |
  Tasks can repeat `daily` or `weekly`. Add `monthly`: completing the task schedules it for the
  same day of the next month, or that month's last day if it is shorter. The series remembers
  its day, so a task first due on 31 January comes back on the last day of February and then on
  31 March. That must survive `dump` and `load`, and lists saved by today's version must still load.
test_command: python -m unittest discover -s tests -v
