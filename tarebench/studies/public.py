"""The public part of the files that metered runs share."""

import json
from pathlib import Path

from tarebench.core.models import Json
from tarebench.core.privacy import scrub
from tarebench.store import Run
from tarebench.store.rows import json_lines


def document(data: Json) -> bytes:
    return json.dumps(data, indent=1, allow_nan=False).encode() + b"\n"


def whole(folder: Path, *names: str) -> dict[str, bytes]:
    """Files that hold nothing private, without a last line that a kill tore."""
    found = {name: (folder / name).read_bytes() if (folder / name).exists() else b"" for name in names}
    return {
        name: data[: data.rfind(b"\n") + 1] if name.endswith(".jsonl") else data
        for name, data in found.items()
    }


def calls(folder: Path) -> bytes:
    """Each call once. A call's record holds no content."""
    return json_lines(Run(folder).calls())


def outcomes(folder: Path) -> bytes:
    rows = (
        each.model_copy(update={"detail": "", "image": scrub(each.image)}) for each in Run(folder).outcomes
    )
    return json_lines(rows)
