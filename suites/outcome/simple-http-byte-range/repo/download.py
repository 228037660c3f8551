"""Responses for file downloads."""


def respond(body, range_header=None, content_type="application/octet-stream"):
    """Return (status, headers, body)."""
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
    return 200, headers, body
