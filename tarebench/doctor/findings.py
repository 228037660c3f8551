"""A finding, and the helpers that make one from a step that may fail or from a disk."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from tarebench.core.errors import InputError
from tarebench.core.models import Frozen

_LEAST_GB = 0.1


class Finding(Frozen):
    check: str
    status: Literal["ok", "note", "missing"] = "ok"
    """`missing` only for what the named experiment cannot run without."""
    detail: str
    fix: str = ""


def failure_of(check: str, detail: str, step: Callable[[], object]) -> list[Finding]:
    try:
        step()
    except InputError as error:
        return [Finding(check=check, status="missing", detail=detail, fix=str(error))]
    return []


def free_space(folder: Path, use: str, roomy_gb: float, fix: str) -> Finding:
    free = shutil.disk_usage(folder).free / 1e9
    detail = f"{free:.1f} GB free for {use} in {folder}"
    if free >= roomy_gb:
        return Finding(check="disk", detail=detail)
    return Finding(check="disk", status="missing" if free < _LEAST_GB else "note", detail=detail, fix=fix)
