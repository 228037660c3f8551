"""What differs between the formats that the simulator speaks: rules, cache, replies and errors."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple, Protocol

from tarebench.core.models import Json
from tarebench.core.prices import Model, Usage
from tarebench.providers.simulator.policy import Turn

Failure = Literal["invalid", "too_long", "no_model", "quota", "rate_limit", "server_error", "overloaded"]


class Answer(NamedTuple):
    """A reply, and what it is billed."""

    message: Json
    usage: Usage
    write_cache: Callable[[], None]
    """To be called once the response begins."""
    factor: float = 1


class Format(Protocol):
    """The provider's side of one wire."""

    def check(self, request: Json, model: Model, headers: Mapping[str, str]) -> None:
        """Raises Invalid."""

    def count(self, request: Json) -> Json:
        """The reply to a request for a count of tokens."""

    def answer(self, request: Json, name: str, model: Model, turn: Turn, now: float) -> Answer:
        """Raises Invalid."""

    def events(self, request: Json, message: Json) -> Iterator[bytes]: ...

    def error(self, failure: Failure, text: str) -> tuple[int, Json]:
        """A status and a body."""
