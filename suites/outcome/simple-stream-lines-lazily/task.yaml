schema: 1
category: simple
labelled_by: model
prompt: |
  `lines` reads the whole feed before it returns, which never happens on a live feed. Rewrite it
  as a generator that yields each line as soon as its terminator arrives, without reading another
  chunk first. For any finite input, however it is cut into chunks, it must produce the same
  lines as now and raise the same type of error.
test_command: python -m unittest discover -s tests -v
