"""Customers and agents."""

from . import passwords
from .errors import Forbidden, Invalid, NotFound


def create(desk, email, password, role="customer"):
    """Register a customer or an agent.

    Args:
        desk: The help desk.
        email: The user's address, in any letter case.
        password: The password in clear text.
        role: Either "customer" or "agent".

    Returns:
        The new user's id.

    Raises:
        Invalid: If the email or role is bad, or the email is taken.
    """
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
    """Look up a user by email, ignoring case.

    Args:
        desk: The help desk.
        email: The user's address, in any letter case.

    Returns:
        The user's row, or None.
    """
    return desk.one("SELECT * FROM users WHERE email = ?", email.strip().lower())


def get(desk, user_id):
    """Fetch a user by id.

    Args:
        desk: The help desk.
        user_id: The user's id.

    Returns:
        The user's row.

    Raises:
        NotFound: If there is no such user.
    """
    user = desk.one("SELECT * FROM users WHERE id = ?", user_id)
    if user is None:
        raise NotFound(f"no user {user_id}")
    return user


def is_agent(desk, user_id):
    """Tell whether a user is an agent.

    Args:
        desk: The help desk.
        user_id: The user's id.

    Returns:
        True for an agent.
    """
    return get(desk, user_id)["role"] == "agent"


def require_agent(desk, user_id):
    """Refuse anyone who is not an agent.

    Args:
        desk: The help desk.
        user_id: The user's id.

    Raises:
        Forbidden: If the user is a customer.
    """
    if not is_agent(desk, user_id):
        raise Forbidden("agents only")
