"""Where two documents differ by more than the last digits of a float."""

import math
from collections.abc import Iterator

_ABSENT = "nothing"


def close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-7, abs_tol=1e-12)


def mismatches(
    stored: object, found: object, source: str, key: str = "", *, exact: bool = False
) -> Iterator[str]:
    """`source` says where `found` comes from, with its verb: "the rows give". `exact` counts empty fields."""
    if isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        stored, found = dict(enumerate(stored)), dict(enumerate(found))
    if isinstance(stored, dict) and isinstance(found, dict):
        for name in {**stored, **found}:
            # A later release may add a field. While it is empty, it says nothing new.
            if name in stored or found[name] or exact:
                both = stored.get(name, _ABSENT), found.get(name, _ABSENT)
                yield from mismatches(*both, source, f"{key}.{name}", exact=exact)
    elif not (
        close(stored, found) if isinstance(stored, float) and isinstance(found, float) else stored == found
    ):
        yield f"{key.removeprefix('.')} is {stored!r:.120}, but {source} {found!r:.120}"
