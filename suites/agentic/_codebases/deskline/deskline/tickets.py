"""Tickets and who may see them."""

from . import notify, routing, users
from .errors import Forbidden, Invalid, NotFound

PRIORITIES = ("urgent", "normal", "low")
STATUSES = ("open", "waiting", "closed")


def create(desk, customer, subject, priority="normal"):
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
    ticket = desk.one("SELECT * FROM tickets WHERE id = ?", ticket_id)
    if ticket is None:
        raise NotFound(f"no ticket {ticket_id}")
    return ticket


def get_for(desk, user_id, ticket_id):
    ticket = get(desk, ticket_id)
    if ticket["customer"] != user_id and not users.is_agent(desk, user_id):
        raise Forbidden("not your ticket")
    return ticket


def set_status(desk, ticket_id, status):
    if status not in STATUSES:
        raise Invalid(f"bad status {status}")
    desk.run("UPDATE tickets SET status = ? WHERE id = ?", status, get(desk, ticket_id)["id"])


def assign(desk, ticket_id, agent):
    if not users.is_agent(desk, agent):
        raise Invalid("only agents take tickets")
    desk.run("UPDATE tickets SET assignee = ? WHERE id = ?", agent, get(desk, ticket_id)["id"])
    notify.watch(desk, ticket_id, agent)
