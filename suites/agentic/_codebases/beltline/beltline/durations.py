"""Durations as people write them."""

import re

from .errors import ConfigError


def parse(text):
    """Turn text like "1h30m" or "45s" into seconds.

    The units are h, m and s, in that order, each optional and in either letter case.
    Surrounding spaces are ignored. Anything else, empty text included, is a ConfigError.
    """
    match = re.fullmatch(r"(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text.strip().lower())
    if not match or not any(match.groups()):
        raise ConfigError(f"not a duration: {text!r}")
    hours, minutes, seconds = map(int, match.groups("0"))
    return hours * 3600 + minutes * 60 + seconds


def show(seconds):
    """Write seconds like "1h5s", leaving out units that are zero. Nothing at all is "0s"."""
    parts = [(seconds // 3600, "h"), (seconds // 60 % 60, "m"), (seconds % 60, "s")]
    return "".join(f"{count}{unit}" for count, unit in parts if count) or "0s"
