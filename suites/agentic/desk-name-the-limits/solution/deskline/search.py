"""Finding tickets by subject, newest first."""

from . import users
from .errors import Invalid

PAGE_SIZE = 25


def matching(desk, user_id, text):
    return desk.column(
        "SELECT id FROM tickets WHERE instr(lower(subject), lower(?)) AND (? OR customer = ?) ORDER BY id DESC",
        text,
        users.is_agent(desk, user_id),
        user_id,
    )


def page(desk, user_id, text="", number=1):
    if number < 1:
        raise Invalid("pages count from 1")
    return matching(desk, user_id, text)[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]


def page_count(desk, user_id, text=""):
    return (len(matching(desk, user_id, text)) + PAGE_SIZE - 1) // PAGE_SIZE
