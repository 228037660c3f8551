schema: 1
category: medium-fix
labelled_by: model
base: ../_codebases/deskline
prompt: |
  Customers often file the same problem twice. Add `POST /tickets/ID/merge` with the body `{"into": OTHER_ID}`,
  for agents only, which answers with `{"id": ...}` of the ticket that survives.

  The survivor takes over the comments (in the order they were written), tags, watchers and attachments, even
  past the attachment limit. It gets the more urgent priority and the earlier creation time of the two, and it
  is `open` if either was open; otherwise it keeps its status. Nobody is mailed.

  From then on the old id is another name for the survivor, in the API and in the functions of `tickets`,
  `comments`, `tags`, `attachments` and `sla`, also after the survivor is itself merged. The old ticket no longer
  shows up in search, in the overdue list or in an agent's workload, and its id is never given to a new ticket.

  It is a 400 if `into` is not an integer, if both ids mean the same ticket or if the tickets belong to
  different customers, and a 404 if either does not exist.
test_command: python -m unittest discover -s tests -v
