schema: 1
category: bugfix
labelled_by: model
prompt: |
  Loading one tenant's settings changes what the next tenant gets, and `APP_DEBUG=false` turns
  debugging on. Fix both so that loading works as the README says.
test_command: python -m unittest discover -s tests -v
