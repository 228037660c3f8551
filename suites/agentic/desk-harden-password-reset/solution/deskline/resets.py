"""Forgotten passwords."""

import secrets

from . import passwords, sessions, throttle, users
from .errors import Unauthorized

LIFETIME_SECONDS = 1800
MAILS_PER_HOUR = 3


def request(desk, email):
    user = users.find(desk, email)
    if user is None:
        return
    recent = desk.one(
        "SELECT count(*) FROM resets WHERE user = ? AND created > ?", user["id"], desk.now() - 3600
    )[0]
    if recent >= MAILS_PER_HOUR:
        return
    token = secrets.token_urlsafe(32)
    _revoke(desk, user["id"])
    desk.run("INSERT INTO resets VALUES (?, ?, ?)", sessions.digest(token), user["id"], desk.now())
    desk.outbox.append((user["email"], "Reset your password", f"Your code: {token}"))


def complete(desk, token, password):
    row = desk.one("SELECT * FROM resets WHERE token = ?", sessions.digest(token or ""))
    if row is None or desk.now() - row["created"] >= LIFETIME_SECONDS:
        raise Unauthorized("this code is not valid")
    desk.run(
        "UPDATE users SET password = ? WHERE id = ?",
        passwords.make(password, desk.hash_rounds),
        row["user"],
    )
    _revoke(desk, row["user"])
    desk.run("DELETE FROM sessions WHERE user = ?", row["user"])
    throttle.clear(desk, users.get(desk, row["user"])["email"])


def _revoke(desk, user_id):
    # The rows stay, because the hourly limit counts them.
    desk.run("UPDATE resets SET token = NULL WHERE user = ?", user_id)
