"""The admission of a trial's calls: each waits here until the budget and the rate limit let it go."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.records import Call
from tarebench.core.text import dollars
from tarebench.gateway.ledger import Ledger
from tarebench.gateway.session import Session

T = TypeVar("T")

# An answer from the ledger that takes this long is a wait, and no mere round trip.
_SLOW_LEDGER_S = 0.5


class ClientLeft(Exception):
    """The client no longer waits for the answer, so the request is not sent."""


class Admission:
    """A gateway's access to the ledger. Time that is spent waiting for it is given back to the trials."""

    def __init__(self, ledger: Ledger, all_waited: Callable[[float], None]) -> None:
        self._ledger, self._all_waited = ledger, all_waited
        self._queue = asyncio.Lock()

    async def begin(self, session: Session, current: Callable[[], Call], left: Callable[[], bool]) -> Call:
        """Wait until a call may go, and return it as it was logged. `current` gives it as of that moment."""
        began = monotonic()
        while True:
            since = monotonic()
            # One asks at a time, in order of arrival, since on a cluster each question is a round trip.
            async with self._queue:
                while True:
                    if monotonic() - since > _SLOW_LEDGER_S:
                        session.waited(since)
                    session.admit()
                    if left():
                        raise ClientLeft
                    if (answer := self._tell(session, self._ledger.begin, call := current())) != "wait":
                        break
                    await asyncio.sleep(0.05)
                    session.waited(since)
                    since = monotonic()
            if answer == "send":
                return call
            if answer == "refuse":
                raise session.stop(
                    Ending.BUDGET,
                    "the rest of budget_usd does not cover the next call's worst case, "
                    f"{dollars(call.upper_usd)}",
                )
            session.waited(since)
            await session.pause(min(0.02 + (since - began) / 20, 0.5), left)

    def end(self, session: Session, call: Call) -> None:
        session.count(call)
        self._tell(session, self._ledger.end, call)

    def refused(self, session: Session, call: Call, seconds: float | None) -> bool:
        """Report that the provider's rate limit refused `call`, and return whether to send it again."""
        return self._tell(session, self._ledger.refused, call, seconds)

    def _tell(self, session: Session, method: Callable[..., T], *arguments: object) -> T:
        since = monotonic()
        try:
            return method(*arguments)
        except OSError as error:
            raise session.stop(Ending.INTERRUPTED, f"the log of calls cannot be written: {error}") from None
        finally:
            # On a cluster the ledger is the scheduler's. While that is paused, no trial here is served.
            if monotonic() - since > _SLOW_LEDGER_S:
                self._all_waited(since)
