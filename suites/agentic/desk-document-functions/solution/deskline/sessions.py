"""Signing in."""

import hashlib
import secrets

from . import passwords, throttle, users
from .errors import Unauthorized


def digest(token):
    """Hash a token for storage.

    Args:
        token: A token from login.

    Returns:
        The SHA-256 digest in hex.
    """
    return hashlib.sha256(token.encode()).hexdigest()


def login(desk, email, password):
    """Check a password and start a session.

    Args:
        desk: The help desk.
        email: The user's address, in any letter case.
        password: The password in clear text.

    Returns:
        The session's token.

    Raises:
        Unauthorized: If the email or password is wrong.
    """
    email = email.strip().lower()
    throttle.check(desk, email)
    user = users.find(desk, email)
    if user is None or not passwords.matches(password, user["password"]):
        throttle.record(desk, email)
        raise Unauthorized("wrong email or password")
    throttle.clear(desk, email)
    token = secrets.token_urlsafe(32)
    desk.run(
        "INSERT INTO sessions VALUES (?, ?, ?, ?)",
        digest(token),
        user["id"],
        desk.now(),
        desk.now(),
    )
    return token


def authenticate(desk, token):
    """Identify a session's user and mark the session as used.

    Args:
        desk: The help desk.
        token: A token from login.

    Returns:
        The user's id.

    Raises:
        Unauthorized: If the session is unknown or has expired.
    """
    row = desk.one("SELECT * FROM sessions WHERE digest = ?", digest(token or ""))
    if row is None or desk.now() - row["seen"] >= 1800 or desk.now() - row["created"] >= 43200:
        raise Unauthorized("please sign in")
    desk.run("UPDATE sessions SET seen = ? WHERE digest = ?", desk.now(), row["digest"])
    return row["user"]


def sweep(desk):
    """Delete the sessions that have expired.

    Args:
        desk: The help desk.

    Returns:
        The number deleted.
    """
    return desk.run(
        "DELETE FROM sessions WHERE seen <= ? - 30 * 60 OR created <= ? - 12 * 3600",
        desk.now(),
        desk.now(),
    ).rowcount
