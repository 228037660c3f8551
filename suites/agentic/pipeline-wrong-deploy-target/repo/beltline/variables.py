"""Variables in commands."""

import re

from .errors import ConfigError


def layer(*layers):
    """Merge dicts into a new one. Later ones win, and none of them is changed."""
    merged = {}
    for values in layers:
        merged.update({name: value for name, value in values.items() if value})
    return merged


def expand(text, values):
    """Fill in every `${NAME}`, in one pass. `$$` is a dollar sign.

    `${NAME:-fallback}` uses the fallback, which may be empty, when NAME is unset or empty.
    An unset name without a fallback is a ConfigError.
    """

    def fill(match):
        name, fallback = match.groups()
        if name is None:
            return "$"
        if fallback is not None:
            return values.get(name) or fallback
        if name not in values:
            raise ConfigError(f"{name} is not set")
        return values[name]

    return re.sub(r"\$\$|\$\{(\w+)(?::-([^}]*))?\}", fill, text)
