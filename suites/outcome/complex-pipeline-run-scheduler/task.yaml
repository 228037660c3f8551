schema: 1
category: complex
labelled_by: model
prompt: |
  Our CI coordinator only knows `needs` and a slot limit. Implement the rest of README.md: conditions, retries,
  timeouts, locks, ordering, cancellation and validation. The `Job` fields exist already. Runners are
  unreliable, so reports can be late or repeated.
test_command: python -m unittest discover -s tests -v
