"""Save and load application state."""

import json
import shutil
import uuid
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def saving(path):
    """Yield a UTF-8 text file to write the new content to."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "x", encoding="utf-8") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save(path, state):
    with saving(path) as file:
        json.dump(state, file, ensure_ascii=False)


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)
