schema: 1
category: complex
labelled_by: model
prompt: |
  When two devices edit an outline offline, sync keeps one side and throws the other's work away.
  Write the three-way merge that README.md specifies, and have `Server.push` use it.
test_command: python -m unittest discover -s tests -v
