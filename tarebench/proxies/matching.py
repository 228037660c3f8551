"""Matching the calls that come out of a proxy to the requests that went into it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from tarebench.core.models import Json


@dataclass(eq=False)
class ProxiedRequest:
    """A request that goes into a proxy, or a call that comes out of one."""

    owner: str | None
    """Its thread in a trial, and its session on live work. A proxy may not have passed it on."""
    content: object
    """It is equal for two requests if the proxy changed nothing that counts."""
    turns: list[Json]
    max_output: int | None = None
    version: str | None = None
    trace_id: int | None = None
    from_proxy: bool = False
    """An earlier proxy in the chain made or changed it."""
    copies: int = 0
    """The number of unchanged calls that were taken to stand for it."""
    followed: bool = False
    """A call came out that may be on its behalf."""
    changed: bool = False
    """Such a call differed from it."""
    status: int | None = None
    """The status of the reply to the latest such call."""
    served: bool = False
    """It came out unchanged and was answered, so a second copy is the proxy's own."""
    abandoned: bool = False
    """The agent left before it was answered."""


class Match(NamedTuple):
    """What a proxy's call has to do with the requests that are in the proxy."""

    same: list[ProxiedRequest]
    """Those of which it is an unchanged copy."""
    causes: list[ProxiedRequest]
    """Those on whose behalf it is most likely made."""
    original: ProxiedRequest | None
    """The one that it stands for. A side call, such as for a summary, has none."""


class PendingRequests:
    """The requests that have gone into one proxy, and are not answered yet."""

    def __init__(self) -> None:
        self._requests: list[ProxiedRequest] = []

    @contextmanager
    def holding(self, request: ProxiedRequest) -> Iterator[None]:
        self._requests.append(request)
        try:
            yield
        finally:
            self._requests.remove(request)

    def match(self, call: ProxiedRequest, *, own_only: bool = False) -> Match:
        """Find the causes of `call`, and mark them. `own_only` rules out other owners' requests."""
        causes = [each for each in list(self._requests) if not own_only or each.owner == call.owner]
        same = [each for each in causes if each.content == call.content and not each.served]
        clues: list[Callable[[ProxiedRequest], bool]] = [
            lambda each: each in same,
            lambda each: each.owner == call.owner,
            lambda each: each.turns[:1] == call.turns[:1],
        ]
        for clue in clues:
            causes = list(filter(clue, causes)) or causes
        alike = [each for each in causes if _is_rewrite(call, each)]
        original = alike[0] if len(alike) == 1 else None
        if same:
            original = min(causes, key=lambda each: each.copies)
            original.copies += 1
        for each in [*causes, *same]:
            each.followed, each.changed = True, each.changed or not same
        return Match(same, causes, original)


def _is_rewrite(call: ProxiedRequest, request: ProxiedRequest) -> bool:
    """Whether it keeps the first or the last turn, or else the number of turns and the limit on output."""
    return (
        call.turns[:1] == request.turns[:1]
        or call.turns[-1:] == request.turns[-1:]
        or (len(call.turns), call.max_output) == (len(request.turns), request.max_output)
    )
