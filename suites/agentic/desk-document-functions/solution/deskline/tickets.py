"""Tickets and who may see them."""

from . import notify, routing, users
from .errors import Forbidden, Invalid, NotFound

PRIORITIES = ("urgent", "normal", "low")
STATUSES = ("open", "waiting", "closed")


def create(desk, customer, subject, priority="normal"):
    """Open a ticket and give it to the quietest agent.

    Args:
        desk: The help desk.
        customer: The id of the user who asks.
        subject: What the ticket is about.
        priority: One of PRIORITIES.

    Returns:
        The new ticket's id.

    Raises:
        Invalid: If the subject is blank or the priority unknown.
    """
    if not subject.strip() or priority not in PRIORITIES:
        raise Invalid("bad subject or priority")
    assignee = routing.pick(desk)
    ticket_id = desk.run(
        "INSERT INTO tickets (subject, customer, assignee, priority, status, created) VALUES (?, ?, ?, ?, 'open', ?)",
        subject.strip(),
        customer,
        assignee,
        priority,
        desk.now(),
    ).lastrowid
    notify.watch(desk, ticket_id, customer)
    if assignee:
        notify.watch(desk, ticket_id, assignee)
    return ticket_id


def get(desk, ticket_id):
    """Fetch a ticket by id.

    Args:
        desk: The help desk.
        ticket_id: The ticket's id.

    Returns:
        The ticket's row.

    Raises:
        NotFound: If there is no such ticket.
    """
    ticket = desk.one("SELECT * FROM tickets WHERE id = ?", ticket_id)
    if ticket is None:
        raise NotFound(f"no ticket {ticket_id}")
    return ticket


def get_for(desk, user_id, ticket_id):
    """Fetch a ticket on behalf of a user.

    Args:
        desk: The help desk.
        user_id: The user's id.
        ticket_id: The ticket's id.

    Returns:
        The ticket's row.

    Raises:
        Forbidden: If the user is neither its customer nor an agent.
    """
    ticket = get(desk, ticket_id)
    if ticket["customer"] != user_id and not users.is_agent(desk, user_id):
        raise Forbidden("not your ticket")
    return ticket


def set_status(desk, ticket_id, status):
    """Change the status of a ticket.

    Args:
        desk: The help desk.
        ticket_id: The ticket's id.
        status: One of STATUSES.

    Raises:
        Invalid: If the status is unknown.
    """
    if status not in STATUSES:
        raise Invalid(f"bad status {status}")
    desk.run("UPDATE tickets SET status = ? WHERE id = ?", status, get(desk, ticket_id)["id"])


def assign(desk, ticket_id, agent):
    """Give a ticket to an agent, who then watches it.

    Args:
        desk: The help desk.
        ticket_id: The ticket's id.
        agent: The agent's user id.

    Raises:
        Invalid: If the user is not an agent.
    """
    if not users.is_agent(desk, agent):
        raise Invalid("only agents take tickets")
    desk.run("UPDATE tickets SET assignee = ? WHERE id = ?", agent, get(desk, ticket_id)["id"])
    notify.watch(desk, ticket_id, agent)
