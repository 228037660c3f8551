"""The checkpoint file holds the number of bytes of the live log that have been shipped."""

from pathlib import Path


def load(path):
    path = Path(path)
    return int(path.read_text()) if path.exists() else 0


def save(path, offset):
    Path(path).write_text(str(offset))
