"""Words for a person to read."""


def plain(text: str) -> str:
    """A name with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def readable(text: str) -> str:
    """As `plain`, for text whose line breaks are meant."""
    return "\n".join(map(plain, text.split("\n")))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
