schema: 1
category: output-heavy
labelled_by: model
base: ../_codebases/beltline
prompt: |
  People no longer trust the cache: sometimes it serves an old result, and sometimes it repeats work for no reason.
  `python tools/soak.py` replays 400 commits against it and prints a full trace, and it now ends in a failure.
  Make the cache behave as the README says. The soak script is right; leave it as it is.
test_command: python -m unittest discover -s tests -v
