"""Mail to the people who watch a ticket."""

from . import users


def watch(desk, ticket_id, user_id):
    desk.run("INSERT OR IGNORE INTO watchers VALUES (?, ?)", ticket_id, user_id)


def commented(desk, ticket, author, text, internal):
    for user_id in desk.column(
        "SELECT user FROM watchers WHERE ticket = ? ORDER BY user", ticket["id"]
    ):
        user = users.get(desk, user_id)
        if user["active"] and user_id != author and (user["role"] == "agent" or not internal):
            desk.outbox.append((user["email"], f"[#{ticket['id']}] {ticket['subject']}", text))
