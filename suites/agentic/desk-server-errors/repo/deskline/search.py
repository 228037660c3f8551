"""Finding tickets by subject, newest first."""

import re

from . import users
from .errors import Invalid


def matching(desk, user_id, text):
    rows = desk.run(
        "SELECT id, subject FROM tickets WHERE ? OR customer = ? ORDER BY id DESC",
        users.is_agent(desk, user_id),
        user_id,
    )
    return [row["id"] for row in rows if re.search(text, row["subject"], re.IGNORECASE)]


def page(desk, user_id, text="", number=1):
    if number < 1:
        raise Invalid("pages count from 1")
    return matching(desk, user_id, text)[(number - 1) * 25 : number * 25]


def page_count(desk, user_id, text=""):
    return (len(matching(desk, user_id, text)) + 24) // 25
