"""Arithmetic on whole cents."""

import re

from .errors import InvalidInput


def parse_amount(text):
    """Turn decimal euros into cents."""
    match = re.fullmatch(r"(-?)(\d+)(?:\.(\d{1,2}))?", text.strip())
    if not match:
        raise InvalidInput(f"not an amount: {text!r}")
    sign, euros, cents = match.groups("0")
    return (-1 if sign else 1) * (int(euros) * 100 + int(cents.ljust(2, "0")))


def fmt(cents):
    euros, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{euros}.{rest:02d}"


def percent_of(cents, basis_points):
    return round(cents * basis_points / 10000)


def allocate(total, weights):
    """Split total in proportion to weights, so that the parts add up exactly."""
    whole = sum(weights)
    if not whole:
        return [0] * len(weights)
    parts = [total * weight // whole for weight in weights]
    ranked = sorted(
        range(len(weights)), key=lambda i: (total * weights[i] % whole, i), reverse=True
    )
    for i in ranked[: total - sum(parts)]:
        parts[i] += 1
    return parts
