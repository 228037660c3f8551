"""The conversation on a ticket."""

from . import notify, tickets, users
from .errors import Forbidden, Invalid


def add(desk, author, ticket_id, text, internal=False):
    ticket = tickets.get_for(desk, author, ticket_id)
    agent = users.is_agent(desk, author)
    if internal and not agent:
        raise Forbidden("only agents write internal comments")
    if not text.strip():
        raise Invalid("the comment is empty")
    comment_id = desk.run(
        "INSERT INTO comments (ticket, author, text, internal, created) VALUES (?, ?, ?, ?, ?)",
        ticket["id"],
        author,
        text,
        internal,
        desk.now(),
    ).lastrowid
    if not agent:
        desk.run("UPDATE tickets SET status = 'open' WHERE id = ?", ticket["id"])
    notify.commented(desk, ticket, author, text, internal)
    return comment_id


def thread(desk, reader, ticket_id):
    ticket = tickets.get_for(desk, reader, ticket_id)
    return desk.column(
        "SELECT text FROM comments WHERE ticket = ? AND internal <= ? ORDER BY id",
        ticket["id"],
        users.is_agent(desk, reader),
    )
