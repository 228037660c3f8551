"""The texts in which two runs of the same commands differ, such as timings and temporary names."""

import json
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from tarebench.core.models import Json
from tarebench.wire import Wire

_STATUS = re.compile(
    r"(?:exit(?:ed with)?[ _]?(?:status|code)|returncode|is_error)\W{1,6}(\d+|true)", re.IGNORECASE
)
_FAILURE = re.compile(r"error\b|\bfail(?:ed|ures?)?\b|traceback|no such file|not found|denied", re.IGNORECASE)
_TEMPORARY = re.compile(r"/(?:tmp[/.]|var/folders/)[\w./@+-]*\w")


class Difference(NamedTuple):
    place: Hashable
    """A tool result's id, or the field and index of any other item."""
    ours: str
    theirs: str


class _OtherShapeError(Exception):
    pass


def differences(ours: Json, theirs: Json, wire: Wire) -> list[Difference] | None:
    """None unless both ask the same model for the same step of one conversation."""
    turns, field = (wire.turns(ours), wire.turns(theirs)), wire.list_fields[-1]
    if len(turns[0]) != len(turns[1]) or wire.settings(ours) != wire.settings(theirs):
        return None
    for one, other in zip(*turns, strict=True):
        if one != other and wire.is_reply(one) and wire.pieces(field, one) != wire.pieces(field, other):
            return None
    results = _result_ids(ours, wire)

    def walk(one: Any, other: Any, place: Hashable) -> Iterator[Difference]:
        if one == other:
            return
        if isinstance(one, str) and isinstance(other, str):
            yield Difference(place, one, other)
        elif isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
            for name in one:
                yield from walk(one[name], other[name], results.get(id(one), place))
        elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
            for index, pair in enumerate(zip(one, other, strict=True)):
                yield from walk(*pair, (place, index) if place in wire.list_fields else place)
        elif not (isinstance(one, int | float) and isinstance(other, int | float)):
            raise _OtherShapeError

    try:
        return [found for name in wire.list_fields for found in walk(ours.get(name), theirs.get(name), name)]
    except _OtherShapeError:
        return None


def replaced(request: Json, wire: Wire, text_for: Callable[[Hashable, str], str]) -> Json:
    """`request` with each text of its prompt replaced. Places are named as in `differences`."""
    results = _result_ids(request, wire)

    def walk(value: Any, place: Hashable) -> Any:
        if isinstance(value, dict):
            return {name: walk(each, results.get(id(value), place)) for name, each in value.items()}
        if isinstance(value, list):
            top = place in wire.list_fields
            return [walk(each, (place, index) if top else place) for index, each in enumerate(value)]
        return text_for(place, value) if isinstance(value, str) else value

    return request | {name: walk(request[name], name) for name in wire.list_fields if name in request}


def result_of(output: str | Json) -> Hashable:
    """What a command's output says of how it ended. This must be the same in both runs."""
    text = output if isinstance(output, str) else json.dumps(output).replace("\\n", "\n")
    return tuple(_STATUS.findall(text)), bool(_FAILURE.search(text))


def same_prompt(one: Json, other: Json, wire: Wire) -> bool:
    """Whether they differ at most in what bears on neither reply nor price, such as a session's id."""
    return wire.settings(one) == wire.settings(other) and all(
        one.get(name) == other.get(name) for name in (*wire.list_fields, "cache_control")
    )


def new_cache_key(sent: Json, rewritten: Json) -> tuple[Any, ...]:
    """What the interventions made of OpenAI's cache key, if anything. An agent's own varies by session."""
    key = rewritten.get("prompt_cache_key")
    return () if key == sent.get("prompt_cache_key") else (key,)


def temporary_paths(texts: Iterable[str]) -> set[str]:
    """Those that the texts name, and the temporary folders that hold them."""
    paths = {PurePosixPath(path) for text in texts for path in _TEMPORARY.findall(text)}
    return {str(each) for path in paths for each in (path, *path.parents)} - {"/", "/tmp", "/var"}


def _result_ids(request: Json, wire: Wire) -> dict[int, Hashable]:
    return {id(result.native): ("result", result.id) for result in wire.results(request)}
