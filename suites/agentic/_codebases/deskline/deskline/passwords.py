"""Password rules and hashing."""

import hashlib
import hmac
import secrets

from .errors import Invalid


def make(password, rounds):
    if len(password) < 12:
        raise Invalid("a password needs at least 12 characters")
    salt = secrets.token_hex(12)
    return f"{rounds}${salt}${_digest(password, salt, rounds)}"


def matches(password, stored):
    rounds, salt, digest = stored.split("$")
    return hmac.compare_digest(digest, _digest(password, salt, int(rounds)))


def _digest(password, salt, rounds):
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), rounds).hex()
