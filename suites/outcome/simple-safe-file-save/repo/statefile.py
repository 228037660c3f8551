"""Save and load application state."""

import json
from contextlib import contextmanager


@contextmanager
def saving(path):
    """Yield a UTF-8 text file to write the new content to."""
    with open(path, "w", encoding="utf-8") as file:
        yield file


def save(path, state):
    with saving(path) as file:
        json.dump(state, file, ensure_ascii=False)


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)
