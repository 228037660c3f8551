"""The search language."""

import re

from . import search, tags, tickets, users
from .errors import Invalid

FIELDS = {"status": tickets.STATUSES, "priority": tickets.PRIORITIES, "tag": None, "assignee": None}


def _terms(text):
    if text.count('"') % 2:
        raise Invalid("unclosed quote")
    for minus, phrase, word in re.findall(r'(-?)(?:"([^"]*)"|([^\s"]+))', text.lower()):
        field, colon, rest = word.partition(":")
        if not colon:
            yield bool(minus), None, phrase or word
            continue
        values = set(rest.split(","))
        if field not in FIELDS or "" in values or not values <= set(FIELDS[field] or values):
            raise Invalid(f"cannot search for {word}")
        yield bool(minus), field, values


def _matches(desk, user_id, ticket, field, wanted):
    if field is None:
        return wanted in ticket["subject"].lower()
    if field == "tag":
        return bool(wanted & set(tags.of(desk, ticket["id"])))
    if field != "assignee":
        return ticket[field] in wanted
    if ticket[field] is None:
        return "none" in wanted
    return users.get(desk, ticket[field])["email"] in wanted or (
        "me" in wanted and ticket[field] == user_id
    )


def run(desk, user_id, text):
    terms = list(_terms(text))
    rows = (tickets.get(desk, n) for n in search.matching(desk, user_id, ""))
    return [
        row["id"]
        for row in rows
        if all(
            _matches(desk, user_id, row, field, wanted) != negated
            for negated, field, wanted in terms
        )
    ]
