"""File patterns."""

import re

WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}


def matches(pattern, path):
    """Match a whole path.

    `*` is any run of characters, even none, and `?` is one character; neither crosses a slash.
    `**/` is any number of folders, even none. Everything else is literal.
    """
    pieces = re.findall(r"\*\*/|.", pattern)
    regex = "".join(WILDCARDS.get(piece, re.escape(piece)) for piece in pieces)
    return re.fullmatch(regex, path) is not None


def select(patterns, paths):
    """Return the chosen paths, sorted. `!pattern` excludes; the last pattern that matches wins."""
    chosen = set()
    for pattern in patterns:
        if pattern.startswith("!"):
            chosen -= {path for path in paths if matches(pattern[1:], path)}
        else:
            chosen |= {path for path in paths if matches(pattern, path)}
    return sorted(chosen)
