"""Slows down password guessing."""

from .errors import TooMany


def check(desk, email):
    recent = [at for at in desk.failed_logins.get(email, []) if desk.now() - at < 5 * 60]
    if len(recent) >= 5:
        raise TooMany("too many attempts")


def record(desk, email):
    kept = [at for at in desk.failed_logins.get(email, []) if desk.now() - at < 300]
    desk.failed_logins[email] = [*kept, desk.now()]


def clear(desk, email):
    desk.failed_logins.pop(email, None)
