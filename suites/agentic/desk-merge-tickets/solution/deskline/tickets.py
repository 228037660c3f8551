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
    return get(desk, ticket["merged_into"]) if ticket["merged_into"] else ticket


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
    notify.watch(desk, get(desk, ticket_id)["id"], agent)


def merge(desk, ticket_id, into):
    if type(into) is not int:
        raise Invalid("into must be a ticket id")
    if abs(into) >= 2**63:
        raise NotFound(f"no ticket {into}")
    old, new = get(desk, ticket_id), get(desk, into)
    if old["id"] == new["id"] or old["customer"] != new["customer"]:
        raise Invalid("these tickets cannot be merged")
    for table in ("comments", "tags", "watchers", "attachments"):
        desk.run(f"UPDATE OR REPLACE {table} SET ticket = ? WHERE ticket = ?", new["id"], old["id"])
    desk.run(
        "UPDATE tickets SET priority = ?, created = ?, status = ? WHERE id = ?",
        min(old["priority"], new["priority"], key=PRIORITIES.index),
        min(old["created"], new["created"]),
        "open" if old["status"] == "open" else new["status"],
        new["id"],
    )
    desk.run(
        "UPDATE tickets SET status = 'closed', merged_into = ? WHERE id = ?", new["id"], old["id"]
    )
    return new["id"]
