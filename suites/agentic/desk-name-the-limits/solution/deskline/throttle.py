"""Slows down password guessing."""

from .errors import TooMany

MAX_FAILURES = 5
WINDOW_SECONDS = 5 * 60


def check(desk, email):
    recent = [at for at in desk.failed_logins.get(email, []) if desk.now() - at < WINDOW_SECONDS]
    if len(recent) >= MAX_FAILURES:
        raise TooMany("too many attempts")


def record(desk, email):
    kept = [at for at in desk.failed_logins.get(email, []) if desk.now() - at < WINDOW_SECONDS]
    desk.failed_logins[email] = [*kept, desk.now()]


def clear(desk, email):
    desk.failed_logins.pop(email, None)
