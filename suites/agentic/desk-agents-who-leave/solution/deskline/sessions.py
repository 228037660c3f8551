"""Signing in."""

import hashlib
import secrets

from . import passwords, throttle, users
from .errors import Unauthorized


def digest(token):
    return hashlib.sha256(token.encode()).hexdigest()


def login(desk, email, password):
    email = email.strip().lower()
    throttle.check(desk, email)
    user = users.find(desk, email)
    if user is None or not user["active"] or not passwords.matches(password, user["password"]):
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
    row = desk.one("SELECT * FROM sessions WHERE digest = ?", digest(token or ""))
    if row is None or desk.now() - row["seen"] >= 1800 or desk.now() - row["created"] >= 43200:
        raise Unauthorized("please sign in")
    desk.run("UPDATE sessions SET seen = ? WHERE digest = ?", desk.now(), row["digest"])
    return row["user"]


def sweep(desk):
    return desk.run(
        "DELETE FROM sessions WHERE seen <= ? - 30 * 60 OR created <= ? - 12 * 3600",
        desk.now(),
        desk.now(),
    ).rowcount
