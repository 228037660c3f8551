schema: 1
category: medium
labelled_by: model
prompt: |
  Last week a restore failed because pruning had deleted the full backup under an incremental that we
  kept. Looking into it, we also kept fewer days than the policy promises. Make `plan` and `prune`
  follow README.md.
test_command: python -m unittest discover -s tests -v
