from dataclasses import dataclass


@dataclass
class Response:
    status: int
    headers: dict
    body: bytes = b""


def header(headers, name):
    """Return the value of a header, or None."""
    for key, value in headers.items():
        if key.lower() == name.lower():
            return value
    return None


def directives(headers):
    """Return Cache-Control as a dict; a directive without a value maps to ''."""
    found = {}
    for part in (header(headers, "Cache-Control") or "").split(","):
        name, _, value = part.strip().lower().partition("=")
        found[name] = value
    return found
