"""Names, counts and dollars as text for a person to read."""

from collections.abc import Iterable


def plain(text: str) -> str:
    """A name with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def readable(text: str) -> str:
    """As `plain`, for text whose line breaks are meant."""
    return "\n".join(map(plain, text.split("\n")))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_and(parts: Iterable[str]) -> str:
    """One part or more, as in "a, b and c"."""
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


def dollars(
    amount: float | None, sign: str = "", *, among: Iterable[float | None] = (), exact: bool = False
) -> str:
    """An amount with two decimals, or with four under a dollar and six under a cent.

    `sign` goes before one that is not negative. Amounts that are read together pass each other as `among`,
    and get the same decimals. `exact` is for one that somebody chose, such as a price or a budget.
    """
    if amount is None:
        return "unknown"
    if exact:
        digits = max(2, len(f"{amount:.8f}".rstrip("0").partition(".")[2]))
    else:
        sizes = [abs(each) for each in (amount, *among) if each] or [1]
        # Three significant digits of the largest, and two of the smallest.
        digits = 2 if max(sizes) >= 1 and min(sizes) >= 0.1 else 4
        digits = 6 if max(sizes) < 0.01 or min(sizes) < 0.001 else digits
    return f"{'-' if round(amount, digits) < 0 else sign}${abs(amount):,.{digits}f}"
