"""An attempt's requests: which are tries of the same one, and what went before each in its thread."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count

from tarebench.core.models import Json
from tarebench.gateway.patience import Failures
from tarebench.wire import DEFAULT_WIRE, Wire

_UNANSWERED_KEPT = 16


@dataclass(eq=False)
class Request:
    number: int
    thread: str
    body: Json
    failures: Failures = field(default_factory=Failures)
    not_before: float = 0.0
    """When its next try is due."""


class History:
    """It keeps the bodies, and compares them only after a failure or a wait."""

    def __init__(self) -> None:
        self._numbers = count()
        self._unanswered: deque[Request] = deque(maxlen=_UNANSWERED_KEPT)
        self._last_answered: dict[str, Json] = {}
        self._held_before: dict[str, float] = {}

    def begin(self, thread: str, body: Json, held_s: float) -> Request:
        """The request that `body` repeats, or a new one. A client may resend a streamed one unstreamed."""
        self._held_before.setdefault(thread, held_s)
        for request in self._unanswered:
            if request.thread == thread and request.body | {"stream": None} == body | {"stream": None}:
                self._unanswered.remove(request)
                return request
        return Request(next(self._numbers), thread, body)

    def unanswered(self, request: Request) -> None:
        self._unanswered.append(request)

    def answered(self, request: Request, held_s: float) -> None:
        """`held_s` is the session's when the call was sent, since a cache entry's life runs from then."""
        self._last_answered[request.thread], self._held_before[request.thread] = request.body, held_s

    def waited_s(self, request: Request, held_s: float) -> float:
        """Every wait of the attempt counts: a parent's cache also ages while its subagent is held up."""
        return round(max(0.0, held_s - self._held_before[request.thread]), 3)

    def prefix_kept(self, request: Request, wire: Wire = DEFAULT_WIRE) -> bool | None:
        """None for a thread's first request."""
        if (last := self._last_answered.get(request.thread)) is None:
            return None
        return wire.keeps_prefix(last, request.body)
