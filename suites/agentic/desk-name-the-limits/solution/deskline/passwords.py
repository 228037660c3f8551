"""Password rules and hashing."""

import hashlib
import hmac
import secrets

from .errors import Invalid

MIN_LENGTH = 12
SALT_BYTES = 12


def make(password, rounds):
    if len(password) < MIN_LENGTH:
        raise Invalid(f"a password needs at least {MIN_LENGTH} characters")
    salt = secrets.token_hex(SALT_BYTES)
    return f"{rounds}${salt}${_digest(password, salt, rounds)}"


def matches(password, stored):
    rounds, salt, digest = stored.split("$")
    return hmac.compare_digest(digest, _digest(password, salt, int(rounds)))


def _digest(password, salt, rounds):
    return hashlib.pbkdf2_hmac("sha256", password.encode(), salt.encode(), rounds).hex()
