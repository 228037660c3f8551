"""JSON as a table: where a document keeps its rows, and a row's nested values as cells."""

from collections.abc import Callable, Iterator, Mapping
from hashlib import sha256
from typing import Any

KEY = "object_key"
"""The column that holds each row's key, where an object holds the rows."""

_LONGEST = 2000
_TOTALS = ("total", "total_usd", "usd")


def items(data: Any, known: Callable[[str], bool]) -> list[Any]:
    """A list of objects or an object of them, alone or as the only such in an object."""
    if not isinstance(data, dict):
        return list(data)
    if rows := _keyed(data, known):
        return rows
    found = [v for v in data.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    found = found or [rows for value in data.values() if (rows := _keyed(value, known))]
    return found[0] if len(found) == 1 else [data]


def _keyed(data: Any, known: Callable[[str], bool]) -> list[Any]:
    if not (isinstance(data, dict) and any(data.values())):
        return []
    for row in data.values():
        if row not in (None, {}) and not (isinstance(row, dict) and any(known(key) for key, _ in flat(row))):
            return []
    return [{KEY: key} | (row or {}) for key, row in data.items()]


def flat(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested keys are joined with dots. A cost that is broken down stands for its total as well."""
    for key, value in record.items():
        if isinstance(value, dict):
            if "cost" in key.casefold() and (total := next((t for t in _TOTALS if t in value), None)):
                yield prefix + key, value[total]
            yield from flat(value, f"{prefix}{key}."[-200:])
        # A list of objects is a history, even under a name such as `steps`.
        elif not (isinstance(value, list) and (not value or isinstance(value[0], dict | list))):
            yield prefix + key, value


def cell(value: Any) -> Any:
    """Long text is cut, so that a file's size does not set the memory used. Unequal texts stay unequal."""
    if isinstance(value, str | list) and len(text := str(value)) > _LONGEST:
        return f"{text[:300]} {sha256(text.encode(errors='replace')).hexdigest()[:16]}"
    return value
