"""How quickly agents answer."""

from statistics import median

from . import hours

REPLIES = """
SELECT min(comments.id), email, tickets.created, comments.created FROM comments
JOIN users ON users.id = author JOIN tickets ON tickets.id = ticket
WHERE role = 'agent' AND NOT internal GROUP BY ticket
"""


def _office_seconds(start, end, holidays):
    return sum(
        max(0, min(end, day + hours.CLOSES) - max(start, day + hours.OPENS))
        for day in range(start - start % hours.DAY, end, hours.DAY)
        if hours.is_workday(day, holidays)
    )


def first_response(desk):
    waits = {}
    for _, email, asked, answered in desk.run(REPLIES):
        waits.setdefault(email, []).append(_office_seconds(asked, answered, desk.holidays))
    return {email: (len(values), int(median(values))) for email, values in waits.items()}
