"""Deadlines."""

from . import hours, tickets

ALLOWED_HOURS = {"urgent": 2, "normal": 8, "low": 24}


def due(desk, ticket_id):
    ticket = tickets.get(desk, ticket_id)
    if ticket["status"] != "open":
        return None
    left = ALLOWED_HOURS[ticket["priority"]] * 3600
    for start, end in _open_spans(desk, ticket):
        deadline = hours.add(start, left, desk.holidays)
        if deadline <= end:
            break
        left -= hours.between(start, end, desk.holidays)
    return deadline


def overdue(desk):
    ids = desk.column("SELECT id FROM tickets WHERE status = 'open' ORDER BY id")
    return [ticket_id for ticket_id in ids if desk.now() > due(desk, ticket_id)]


def remaining(desk, ticket_id):
    ticket = tickets.get(desk, ticket_id)
    used = sum(hours.between(start, end, desk.holidays) for start, end in _open_spans(desk, ticket))
    return ALLOWED_HOURS[ticket["priority"]] * 3600 - used


def _open_spans(desk, ticket):
    start = ticket["created"]
    for began, ended in desk.run(
        "SELECT began, ended FROM pauses WHERE ticket = ? ORDER BY id", ticket["id"]
    ).fetchall():
        yield start, began
        start = ended
    if start is not None:
        yield start, desk.now()
