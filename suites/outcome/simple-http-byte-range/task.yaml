schema: 1
category: simple
labelled_by: model
prompt: |
  Support resumed downloads: make `respond` honour its `range_header`.

  - `bytes=A-B` (inclusive), `bytes=A-` (to the end) and `bytes=-N` (the last N bytes) give status 206,
    that part of the body, its `Content-Length`, and `Content-Range: bytes FIRST-LAST/SIZE`.
  - A B or N that reaches beyond the body is cut to fit.
  - A well-formed range that selects no bytes gives 416, an empty body and `Content-Range: bytes */SIZE`.
  - Any other header (other units, several ranges, B below A, signs, spaces) is ignored: answer 200 as now.

  Every response keeps `Content-Type` and a correct `Content-Length`.
test_command: python -m unittest discover -s tests -v
