"""Forgotten passwords."""

import hashlib

from . import passwords, users
from .errors import NotFound, Unauthorized


def request(desk, email):
    user = users.find(desk, email)
    if user is None:
        raise NotFound("no account has that email")
    token = hashlib.sha256(f"{user['id']}:{desk.now()}".encode()).hexdigest()
    desk.run("INSERT INTO resets VALUES (?, ?, ?)", token, user["id"], desk.now())
    desk.outbox.append((email, "Reset your password", f"Your code: {token}"))
    return token


def complete(desk, token, password):
    row = desk.one("SELECT * FROM resets WHERE token = ?", token)
    if row is None:
        raise Unauthorized("this code is not valid")
    desk.run(
        "UPDATE users SET password = ? WHERE id = ?",
        passwords.make(password, desk.hash_rounds),
        row["user"],
    )
