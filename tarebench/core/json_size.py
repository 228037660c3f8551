"""A limit on how many values JSON holds. Parsed, the three bytes `{},` take 72, so size alone is no limit."""

MAX_CONTAINERS = 4_000_000
MAX_VALUES = 16_000_000
_PIECE = 1 << 20


class TooManyValuesError(ValueError):
    """JSON with more values than the limit. The message can follow the word "is"."""


def check_values(text: str | bytes) -> None:
    """Count the brackets and commas outside strings, a piece at a time and without parsing."""
    if len(text) <= MAX_CONTAINERS:
        return
    containers = commas = in_string = 0
    escape = b""
    for start in range(0, len(text), _PIECE):
        piece = text[start : start + _PIECE]
        data = escape + (piece.encode(errors="replace") if isinstance(piece, str) else piece)
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
        escape = b"\\" if data.endswith(b"\\") else b""
        parts = data.split(b'"')
        outside = b"".join(parts[in_string::2])
        in_string = (in_string + len(parts) - 1) % 2
        containers += outside.count(b"{") + outside.count(b"[")
        commas += outside.count(b",")
        if containers > MAX_CONTAINERS or commas >= MAX_VALUES:
            raise TooManyValuesError(
                f"over the limit of {MAX_CONTAINERS:,} objects and lists, or {MAX_VALUES:,} values, "
                "for one JSON document"
            )
