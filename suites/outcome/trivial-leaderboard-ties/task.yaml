schema: 1
category: trivial
labelled_by: model
prompt: |
  Players with equal scores should share a rank, with the following ranks skipped (1, 2, 2, 4),
  and be listed from A to Z ignoring letter case. The podium is everyone ranked third or better.
test_command: python -m unittest discover -s tests -v
