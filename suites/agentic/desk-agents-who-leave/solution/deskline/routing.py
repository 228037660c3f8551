"""Picks the agent for a ticket."""

QUIETEST = """
SELECT users.id FROM users
LEFT JOIN tickets ON tickets.assignee = users.id AND tickets.status != 'closed'
WHERE role = 'agent' AND active GROUP BY users.id ORDER BY count(tickets.id), users.id
"""


def pick(desk):
    row = desk.one(QUIETEST)
    return row[0] if row else None
