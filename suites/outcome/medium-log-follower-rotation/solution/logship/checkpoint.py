"""The checkpoint file holds [inode, offset], or a bare offset into the live log."""

import json
from pathlib import Path


def load(path):
    path = Path(path)
    state = json.loads(path.read_text()) if path.exists() else 0
    return (None, state) if isinstance(state, int) else tuple(state)


def save(path, inode, offset):
    Path(path).write_text(json.dumps([inode, offset]))
