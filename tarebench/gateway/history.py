"""The history of an attempt's requests: which are tries of the same one, and what went before each."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count

from tarebench.core.models import Json
from tarebench.gateway.pipeline import PendingTurn
from tarebench.gateway.retries import Failures
from tarebench.wire import Wire

_UNANSWERED_KEPT = 16


@dataclass(eq=False)
class NumberedRequest:
    """A distinct request, and what all its tries share."""

    number: int
    thread: str
    body: Json
    failures: Failures = field(default_factory=Failures)
    not_before: float = 0.0
    """When its next try is due."""


class RequestHistory:
    """The requests of one attempt. It compares their bodies only after a failure or a wait."""

    def __init__(self) -> None:
        self._numbers = count()
        self._unanswered: deque[NumberedRequest] = deque(maxlen=_UNANSWERED_KEPT)
        self._suspended: deque[tuple[str, Json, PendingTurn]] = deque(maxlen=_UNANSWERED_KEPT)
        self._last_answered: dict[str, Json] = {}
        self._held_before: dict[str, float] = {}

    def begin(self, thread: str, body: Json, held_s: float) -> NumberedRequest:
        """The request that `body` repeats, or a new one."""
        self._held_before.setdefault(thread, held_s)
        for request in self._unanswered:
            if request.thread == thread and _repeats(request.body, body):
                self._unanswered.remove(request)
                return request
        return NumberedRequest(next(self._numbers), thread, body)

    def unanswered(self, request: NumberedRequest) -> None:
        self._unanswered.append(request)

    def answered(self, request: NumberedRequest, held_s: float) -> None:
        """`held_s` is the session's when the call was sent, since a cache entry's life runs from then."""
        self._last_answered[request.thread], self._held_before[request.thread] = request.body, held_s

    def suspend(self, thread: str, body: Json, turn: PendingTurn) -> None:
        """Keep a turn that failed in a re-query, so that its answered calls are not paid for twice."""
        if turn.answered:
            self._suspended.append((thread, body, turn))

    def resume(self, thread: str, body: Json) -> PendingTurn | None:
        """The suspended turn that `body` asks for again, if there is one."""
        for index, (its_thread, its_body, turn) in enumerate(self._suspended):
            if its_thread == thread and _repeats(its_body, body):
                del self._suspended[index]
                turn.request = turn.request | {"stream": body.get("stream", False)}
                return turn
        return None

    def waited_s(self, request: NumberedRequest, held_s: float) -> float:
        """Every wait of the attempt counts: a parent's cache also ages while its subagent is held up."""
        return round(max(0.0, held_s - self._held_before[request.thread]), 3)

    def prefix_kept(self, request: NumberedRequest, wire: Wire) -> bool | None:
        """None for a thread's first request."""
        if (last := self._last_answered.get(request.thread)) is None:
            return None
        return wire.keeps_prefix(last, request.body)


def _repeats(earlier: Json, body: Json) -> bool:
    """A client may send a streamed request again unstreamed."""
    return earlier | {"stream": None} == body | {"stream": None}
