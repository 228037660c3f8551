schema: 1
category: output-heavy
labelled_by: model
base: ../_codebases/deskline
prompt: |
  Monitoring says that we answered a number of requests with a 500 on Monday. The day's log is in `logs/api.log`.
  Fix the cause of every 500 in it, so that each such request gets the answer that the README promises.
  Unexpected errors must still be logged and answered with a 500.
test_command: python -m unittest discover -s tests -v
