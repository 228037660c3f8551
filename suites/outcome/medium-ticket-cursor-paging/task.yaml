schema: 1
category: medium
labelled_by: model
prompt: |
  People paging through the ticket list see some tickets twice and miss others whenever tickets are
  added or closed meanwhile. Replace the offset cursor with one that marks a position in the sort order.

  - Keep the order that `list_tickets` documents, for every sort and direction.
  - A cursor must keep working after the ticket it came from is deleted or edited, and in another process.
  - Add `Page.prev`. Passing it as `cursor` gives the `limit` tickets just before the page, in the usual order.
  - `next` is None exactly when no ticket follows the page at the time of the call, and `prev` when none
    precedes it. An empty page has neither.
  - A cursor that is garbage, or was made for another sort, direction or owner, is a `ValueError`.

  Cursors go into URLs: letters, digits, `-`, `_` and `=` only.
test_command: python -m unittest discover -s tests -v
