"""Which fields a summary had when it was published, so that a deleted one differs from one added since.

fields.yaml lists those of the first release, by study. A publication lists any others that its summary has.
A field is a dotted path, with `*` for a place in a list, or for a name that the rows chose.
"""

from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

import yaml

from tarebench.core.models import Json


@cache
def first(study: str) -> frozenset[str]:
    """The fields of the study's summaries in the first release."""

    def paths(tree: Json, path: str) -> Iterator[str]:
        for name, below in tree.items():
            yield f"{path}.{name}"
            yield from paths(below or {}, f"{path}.{name}")

    trees = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return frozenset(paths(trees.get(study, {}), ""))


def added(study: str, summary: Json) -> tuple[str, ...]:
    """The fields of `summary` that the first release did not write."""
    known = first(study)

    def paths(value: object, path: str) -> Iterator[str]:
        yield path
        if isinstance(value, dict):
            for name, item in value.items():
                yield from paths(item, _below(path, name, known))
        elif isinstance(value, list):
            for item in value:
                yield from paths(item, f"{path}.*")

    return tuple(sorted(path for path in set(paths(summary, "")) - known if path and path[-1] != "*"))


def without_later(found: object, stored: object, had: Collection[str], path: str = "") -> object:
    """`found`, less each field that `stored` lacks and never `had`."""
    if isinstance(found, list) and isinstance(stored, list) and len(found) == len(stored):
        return [without_later(*pair, had, f"{path}.*") for pair in zip(found, stored, strict=True)]
    if not (isinstance(found, dict) and isinstance(stored, dict)):
        return found
    return {
        name: without_later(item, stored.get(name), had, _below(path, name, had))
        for name, item in found.items()
        if name in stored or f"{path}.{name}" in had or (item and f"{path}.*" in had)
    }


def _below(path: str, name: str, known: Collection[str]) -> str:
    return f"{path}.*" if f"{path}.*" in known else f"{path}.{name}"
