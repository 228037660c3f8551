"""Tickets as a spreadsheet."""

import csv
import io
from datetime import UTC, datetime

from . import tags, users


def to_csv(desk, agent_id):
    users.require_agent(desk, agent_id)
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow("id created customer assignee status subject tags comments".split())
    for row in desk.run("SELECT * FROM tickets ORDER BY id"):
        people = [
            users.get(desk, row[key])["email"] if row[key] else ""
            for key in ("customer", "assignee")
        ]
        count = desk.one(
            "SELECT count(*) FROM comments WHERE ticket = ? AND NOT internal", row["id"]
        )[0]
        cells = [
            str(row["id"]),
            f"{datetime.fromtimestamp(row['created'], UTC):%Y-%m-%dT%H:%M:%SZ}",
            *people,
            row["status"],
            row["subject"],
            " ".join(tags.of(desk, row["id"])),
            str(count),
        ]
        writer.writerow("'" + cell if cell.startswith(tuple("=+-@")) else cell for cell in cells)
    return out.getvalue()
