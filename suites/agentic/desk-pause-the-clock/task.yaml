schema: 1
category: no-delegation
labelled_by: model
base: ../_codebases/deskline
prompt: |
  Agents miss deadlines while they are waiting for the customer. A ticket's clock should run only while it is `open`.

  Office time spent `waiting` or `closed` no longer counts, however often and in whatever way the status changes.
  While the clock is stopped, `sla.due` (and `due` in the API) is None and the ticket is not overdue. Otherwise it is
  the first moment at which the ticket's open office time reaches its allowance, assuming that it stays open. So a
  deadline that has been reached stays where it was, whatever pauses follow. Holidays are sometimes entered after
  the fact, and deadlines must then follow.

  Also add `sla.remaining(desk, ticket_id)`: the allowance less the open office time so far, in seconds, in any
  status. It goes negative when the ticket is late.
test_command: python -m unittest discover -s tests -v
