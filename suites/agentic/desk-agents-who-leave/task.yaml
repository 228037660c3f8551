schema: 1
category: medium-fix
labelled_by: model
base: ../_codebases/deskline
prompt: |
  When an agent leaves, tickets keep landing on their account. Add a module `deskline/staffing.py` with
  `deactivate(desk, user_id)` and `reactivate(desk, user_id)`. Both are harmless when repeated, and both are
  `Invalid` for a customer and `NotFound` for an unknown id.

  An inactive agent gets no new tickets, cannot be assigned one (`Invalid`), gets no mail, and cannot sign in: it
  looks like a wrong password. Their sessions end for good. Their tickets that are not closed are routed again
  one at a time, most urgent first and then oldest first, and the new assignee watches the ticket. With no
  active agent left they become unassigned. Closed tickets keep their assignee for the record, but when one stops
  being closed, in whatever way, and its assignee is inactive, it is routed again, in time for the new
  assignee to hear of the comment that reopened it.

  Reactivation lets the agent sign in, take tickets and hear of the tickets they watched. It moves no tickets.
test_command: python -m unittest discover -s tests -v
