"""Agents who leave and come back."""

from . import tickets, users
from .errors import Invalid


def deactivate(desk, user_id):
    _set_active(desk, user_id, False)
    desk.run("DELETE FROM sessions WHERE user = ?", user_id)
    rows = desk.run(
        "SELECT * FROM tickets WHERE assignee = ? AND status != 'closed' ORDER BY created, id",
        user_id,
    )
    for ticket in sorted(rows, key=lambda row: tickets.PRIORITIES.index(row["priority"])):
        tickets.reroute(desk, ticket["id"])


def reactivate(desk, user_id):
    _set_active(desk, user_id, True)


def _set_active(desk, user_id, active):
    if not users.is_agent(desk, user_id):
        raise Invalid("not an agent")
    desk.run("UPDATE users SET active = ? WHERE id = ?", active, user_id)
