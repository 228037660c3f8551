"""Deadlines."""

from . import hours, tickets

ALLOWED_HOURS = {"urgent": 2, "normal": 8, "low": 24}


def due(desk, ticket_id):
    ticket = tickets.get(desk, ticket_id)
    return hours.add(ticket["created"], ALLOWED_HOURS[ticket["priority"]] * 3600, desk.holidays)


def overdue(desk):
    ids = desk.column("SELECT id FROM tickets WHERE status != 'closed' ORDER BY id")
    return [ticket_id for ticket_id in ids if desk.now() > due(desk, ticket_id)]
