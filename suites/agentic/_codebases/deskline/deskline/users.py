"""Customers and agents."""

from . import passwords
from .errors import Forbidden, Invalid, NotFound


def create(desk, email, password, role="customer"):
    if "@" not in email or role not in ("customer", "agent"):
        raise Invalid("bad email or role")
    if find(desk, email):
        raise Invalid("that email is taken")
    stored = passwords.make(password, desk.hash_rounds)
    return desk.run(
        "INSERT INTO users (email, role, password) VALUES (?, ?, ?)",
        email.strip().lower(),
        role,
        stored,
    ).lastrowid


def find(desk, email):
    return desk.one("SELECT * FROM users WHERE email = ?", email.strip().lower())


def get(desk, user_id):
    user = desk.one("SELECT * FROM users WHERE id = ?", user_id)
    if user is None:
        raise NotFound(f"no user {user_id}")
    return user


def is_agent(desk, user_id):
    return get(desk, user_id)["role"] == "agent"


def require_agent(desk, user_id):
    if not is_agent(desk, user_id):
        raise Forbidden("agents only")
