schema: 1
category: mechanical
labelled_by: model
base: ../_codebases/deskline
prompt: |
  Our limits are bare numbers, often repeated in another spelling. Turn them into module-level constants with
  today's values. Everything that depends on a limit, error messages included, must read its constant when
  it runs, so that changing the constant alone changes the behaviour. Unrelated numbers stay as they are.

  1. In `deskline/passwords.py`, extract `MIN_LENGTH` (characters in a password) and `SALT_BYTES`.
  2. In `deskline/throttle.py`, extract `MAX_FAILURES` and `WINDOW_SECONDS`.
  3. In `deskline/sessions.py`, extract `IDLE_SECONDS`, `LIFETIME_SECONDS` and `TOKEN_BYTES`.
  4. In `deskline/attachments.py`, extract `MAX_BYTES` (for one file) and `MAX_FILES` (for one ticket).
  5. In `deskline/search.py`, extract `PAGE_SIZE`.
test_command: python -m unittest discover -s tests -v
