schema: 1
category: feature
labelled_by: model
prompt: |
  Add catch-all segments to the router: `/files/<path:name>` matches `/files/a/b.txt` with
  `name="a/b.txt"`. It needs at least one segment, and is allowed only at the end of a pattern
  (`add` raises `ValueError` otherwise). Routes without a catch-all win over routes with one,
  whatever order they were added in. Captured text is percent-decoded like other parameters,
  and `url_for` quotes it but keeps its slashes.
test_command: python -m unittest discover -s tests -v
