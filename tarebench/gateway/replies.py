"""A provider's reply, and the kind of error that it holds."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.wire import DEFAULT_WIRE, Wire

# With these, as with a CDN's 520 to 527, one server stopped waiting for the next, whose work may be billed.
_GAVE_UP = (408, 499, 502, 504)


@dataclass
class Reply:
    """What came back for one call, filled in as it arrives."""

    status: int | None = None
    """None if no answer came."""
    headers: Mapping[str, str] = field(default_factory=dict)
    fields: Mapping[str, str] = field(default_factory=dict)
    """The headers as they came, with any repeats."""
    body: bytearray = field(default_factory=bytearray)
    message: Json = field(default_factory=dict)
    """As much of the message as arrived."""
    error: Json | None = None
    """None only if the whole message arrived."""
    received: bool = False
    """The body ended as HTTP says that it should, whatever it held."""
    relayed: bool = False
    """Some of it has gone to the client, so it cannot be asked for again unnoticed."""
    own_error: bool = False
    """`error` came in the wire's own form, as against the page of a CDN or a proxy."""
    restated: bool = False
    """`error` is a cloud's own, put in the wire's form with the status that it stands for."""
    wire: Wire = DEFAULT_WIRE

    def restate(self, read: Callable[[int, Mapping[str, str], bytes], Json | None]) -> None:
        """See `Provider.read_error`."""
        failed = self.received and self.status != 200
        if failed and self.status and (error := read(self.status, self.headers, bytes(self.body))):
            self.error, self.own_error, self.restated = error, True, True

    def read_error(self) -> None:
        error, self.own_error = self.wire.read_error(bytes(self.body))
        unread = {"type": "api_error", "message": self.body[:200].decode(errors="replace")}
        self.error = unread if error is None else error

    def describe(self) -> str:
        error = self.error or {}
        status = f"{self.status} " if self.status and self.status != 200 else ""
        return f"{status}{error.get('type')}: {error.get('message')}"[:400].encode(errors="replace").decode()

    @property
    def error_status(self) -> int | None:
        """The status, or for an error that came under a 200, the one that it stands for."""
        meant = self.wire.status_of(self.error) if self.error and self.own_error else None
        return meant if meant and (self.status == 200 or self.restated) else self.status

    @property
    def free(self) -> bool:
        """Whether the request never left, or the provider itself refused it before it began a message."""
        error = self.error or {}
        if (status := self.error_status) is None:
            return error.get("type") == "unreachable"
        gave_up = self.wire.may_be_billed(error) or status in _GAVE_UP or 520 <= status <= 527
        return self.own_error and not self.message and not gave_up

    @property
    def stop(self) -> Ending | None:
        """The ending, if this error will meet every request until the user does something."""
        if (status := self.error_status) == 402:
            return Ending.USAGE_LIMIT
        rejected = 300 <= (status or 0) < 400 or status in (401, 403, 404, 405)
        return self.wire.ending(self.error or {}) or (Ending.PROVIDER_REJECTED if rejected else None)

    @property
    def retryable(self) -> bool:
        """Whether the fault lies with the provider or the network, and not with the request."""
        asked, status = self.headers.get("x-should-retry") == "true", self.error_status
        return asked or status is None or status in (200, 408, 409, 429) or status >= 500

    passing = retryable  # Its released name.

    @property
    def retry_after(self) -> float:
        if after := self.headers.get("retry-after-ms"):
            return _seconds(after) / 1000
        return _seconds(self.headers.get("retry-after", "0"))


def _seconds(text: str) -> float:
    try:
        return 0 if math.isnan(seconds := float(text)) else seconds
    except ValueError:
        try:
            return parsedate_to_datetime(text).timestamp() - time.time()
        except ValueError:
            return 0
