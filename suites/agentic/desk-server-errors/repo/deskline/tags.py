"""Labels on tickets."""

import re

from . import tickets
from .errors import Invalid


def add(desk, ticket_id, tag):
    tag = tag.strip().lower()
    if not re.fullmatch(r"[a-z0-9-]+", tag):
        raise Invalid("a tag is letters, digits and dashes")
    desk.run("INSERT INTO tags VALUES (?, ?)", tickets.get(desk, ticket_id)["id"], tag)


def of(desk, ticket_id):
    return desk.column(
        "SELECT tag FROM tags WHERE ticket = ? ORDER BY tag", tickets.get(desk, ticket_id)["id"]
    )
