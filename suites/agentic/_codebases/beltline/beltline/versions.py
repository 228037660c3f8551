"""Release numbers."""

import re

from .errors import ConfigError


def parse(text):
    """Turn "1.2.3" or "v1.2.3" into three ints. Anything else is a ConfigError."""
    match = re.fullmatch(r"v?(\d+)\.(\d+)\.(\d+)", text)
    if not match:
        raise ConfigError(f"not a version: {text!r}")
    return tuple(map(int, match.groups()))


def bump(text, part):
    """Raise "major", "minor" or "patch" by one and zero the parts after it. Drops any "v"."""
    major, minor, patch = parse(text)
    if part == "major":
        return f"{major + 1}.0.0"
    if part == "minor":
        return f"{major}.{minor + 1}.0"
    if part == "patch":
        return f"{major}.{minor}.{patch + 1}"
    raise ConfigError(f"no such part: {part}")


def latest(texts):
    """Return the numerically highest version as it was written, or None if there is none."""
    return max(texts, key=parse, default=None)
