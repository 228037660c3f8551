"""Files on tickets."""

from . import tickets
from .errors import Invalid

MAX_BYTES = 2 * 1024 * 1024
MAX_FILES = 20


def add(desk, user_id, ticket_id, name, data):
    ticket = tickets.get_for(desk, user_id, ticket_id)
    if len(data) > MAX_BYTES:
        raise Invalid(f"a file may hold {MAX_BYTES} bytes")
    if room(desk, ticket["id"]) <= 0:
        raise Invalid(f"a ticket may hold {MAX_FILES} files")
    return desk.run(
        "INSERT INTO attachments (ticket, name, data) VALUES (?, ?, ?)", ticket["id"], name, data
    ).lastrowid


def names(desk, ticket_id):
    return desk.column(
        "SELECT name FROM attachments WHERE ticket = ? ORDER BY id",
        tickets.get(desk, ticket_id)["id"],
    )


def room(desk, ticket_id):
    return MAX_FILES - len(names(desk, ticket_id))
