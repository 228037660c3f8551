from dataclasses import dataclass

SORTS = {"priority": "priority", "title": "title COLLATE NOCASE"}


@dataclass
class Page:
    ids: list
    next: str | None


def list_tickets(db, sort="priority", descending=False, owner=None, limit=20, cursor=None):
    """Return a page of tickets, of one owner if given.

    In both directions, tickets without a value come last and ties go by rising id.
    Titles sort without regard to ASCII case.
    """
    if sort not in SORTS or limit < 1:
        raise ValueError("bad sort or limit")
    offset = int(cursor or 0)
    rows = db.execute(
        "SELECT id FROM tickets WHERE :owner IS NULL OR owner = :owner "
        f"ORDER BY {sort} IS NULL, {SORTS[sort]} {'DESC' if descending else 'ASC'}, id "
        "LIMIT :limit OFFSET :offset",
        {"owner": owner, "limit": limit, "offset": offset},
    ).fetchall()
    return Page([row[0] for row in rows], str(offset + limit) if len(rows) == limit else None)
