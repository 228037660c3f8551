import base64
import json
from dataclasses import dataclass

SORTS = {"priority": "priority", "title": "title COLLATE NOCASE"}


@dataclass
class Page:
    ids: list
    next: str | None
    prev: str | None


def _decode(cursor, scope):
    match json.loads(base64.urlsafe_b64decode(cursor)):
        case [made_for, bool(back), int(id), None | int() | str() as value] if made_for == scope:
            return back, (id, value)
    raise ValueError("bad cursor")


def list_tickets(db, sort="priority", descending=False, owner=None, limit=20, cursor=None):
    """Return a page of tickets, of one owner if given.

    In both directions, tickets without a value come last and ties go by rising id.
    Titles sort without regard to ASCII case.
    """
    if sort not in SORTS or limit < 1:
        raise ValueError("bad sort or limit")
    scope, key = [sort, bool(descending), owner], SORTS[sort]

    def beyond(back, row, count):
        down, flip = bool(descending) != back, "DESC" if back else "ASC"
        tie = f"id {'<' if back else '>'} :id"
        if row is None:
            where = "1"
        elif row[1] is None:
            where = f"{sort} IS NOT NULL OR {tie}" if back else f"{sort} IS NULL AND {tie}"
        else:
            where = f"{key} {'<' if down else '>'} :value OR ({key} = :value AND {tie})"
            where += "" if back else f" OR {sort} IS NULL"
        id, value = row or (None, None)
        return db.execute(
            f"SELECT id, {sort} FROM tickets WHERE (:owner IS NULL OR owner = :owner) AND ({where}) "
            f"ORDER BY {sort} IS NULL {flip}, {key} {'DESC' if down else 'ASC'}, id {flip} LIMIT :count",
            {"owner": owner, "id": id, "value": value, "count": count},
        ).fetchall()

    def link(back, row):
        if not beyond(back, row, 1):
            return None
        return base64.urlsafe_b64encode(json.dumps([scope, back, *row]).encode()).decode()

    back, start = (False, None) if cursor is None else _decode(cursor, scope)
    rows = beyond(back, start, limit)[:: -1 if back else 1]
    if not rows:
        return Page([], None, None)
    return Page([row[0] for row in rows], link(False, rows[-1]), link(True, rows[0]))
