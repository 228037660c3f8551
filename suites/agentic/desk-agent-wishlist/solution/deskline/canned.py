"""Ready-made replies."""

import re
from datetime import UTC, datetime

from . import sla, tickets, users
from .errors import Invalid


def render(desk, ticket_id, template):
    ticket = tickets.get(desk, ticket_id)
    values = {
        key: ticket[key] and users.get(desk, ticket[key])["email"]
        for key in ("customer", "assignee")
    }
    due = datetime.fromtimestamp(sla.due(desk, ticket_id), UTC)
    values.update(id=str(ticket["id"]), subject=ticket["subject"], due=f"{due:%Y-%m-%d %H:%M} UTC")

    def fill(match):
        if match[0] == "\\{{":
            return "{{"
        name, bar, fallback = (part.strip() for part in (match[1] or "").partition("|"))
        if name not in values or not (values[name] or bar):
            raise Invalid(f"cannot fill in {match[0]}")
        return values[name] or fallback

    return re.sub(r"\\\{\{|\{\{(?:(.*?)\}\})?", fill, template)
