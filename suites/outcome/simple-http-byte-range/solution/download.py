"""Responses for file downloads."""

import re


def _span(header, size):
    match = re.fullmatch(r"bytes=([0-9]*)-([0-9]*)", header or "")
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return max(0, size - int(last)), size
    if last and int(last) < int(first):
        return None
    return int(first), min(size, int(last) + 1) if last else size


def respond(body, range_header=None, content_type="application/octet-stream"):
    """Return (status, headers, body)."""
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
    span = _span(range_header, len(body))
    if span is None:
        return 200, headers, body
    start, stop = span
    part = body[start:stop]
    headers["Content-Length"] = str(len(part))
    headers["Content-Range"] = (
        f"bytes {start}-{stop - 1}/{len(body)}" if part else f"bytes */{len(body)}"
    )
    return 206 if part else 416, headers, part
