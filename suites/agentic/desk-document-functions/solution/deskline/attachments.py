"""Files on tickets."""

from . import tickets
from .errors import Invalid


def add(desk, user_id, ticket_id, name, data):
    """Store a file on a ticket.

    Args:
        desk: The help desk.
        user_id: The user's id.
        ticket_id: The ticket's id.
        name: The file's name.
        data: The file's bytes.

    Returns:
        The attachment's id.

    Raises:
        Invalid: If the file is too large or the ticket is full.
    """
    ticket = tickets.get_for(desk, user_id, ticket_id)
    if len(data) > 2 * 1024 * 1024:
        raise Invalid("a file may hold 2097152 bytes")
    if room(desk, ticket["id"]) <= 0:
        raise Invalid("a ticket may hold 20 files")
    return desk.run(
        "INSERT INTO attachments (ticket, name, data) VALUES (?, ?, ?)", ticket["id"], name, data
    ).lastrowid


def names(desk, ticket_id):
    """List the files on a ticket.

    Args:
        desk: The help desk.
        ticket_id: The ticket's id.

    Returns:
        Their names, oldest first.
    """
    return desk.column(
        "SELECT name FROM attachments WHERE ticket = ? ORDER BY id",
        tickets.get(desk, ticket_id)["id"],
    )


def room(desk, ticket_id):
    """Count how many more files a ticket can take.

    Args:
        desk: The help desk.
        ticket_id: The ticket's id.

    Returns:
        The number of free places.
    """
    return 20 - len(names(desk, ticket_id))
