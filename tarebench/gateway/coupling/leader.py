"""The control's side of a coupled run: notes in its trace, for the arms that follow it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from tarebench.core.clock import monotonic
from tarebench.core.errors import Fault
from tarebench.core.records import Call
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session
from tarebench.gateway.trial_policy import TrialPolicy


class Workspace:
    """The files of a trial's sandbox, as a checksum. Reading them takes none of the trial's time."""

    def __init__(self, path: str, checksum: Callable[[], str | None]) -> None:
        self.path = path
        self._checksum = checksum
        self._readable = True

    def now(self) -> str | None:
        """None if they cannot be read in time. That is not tried twice, since the cache ages meanwhile."""
        found = self._checksum() if self._readable else None
        self._readable = found is not None
        return found

    async def during(self, session: Session) -> str | None:
        began = monotonic()
        try:
            return await asyncio.to_thread(self.now)
        except Fault as fault:
            raise session.stop(fault.ending, fault.detail) from None
        finally:
            session.extend_deadline(monotonic() - began)


@dataclass(kw_only=True)
class LeaderPolicy(TrialPolicy):
    """One request of the control. It notes the workspace before the request, and each call's row."""

    workspace: Workspace

    async def arrive(self) -> None:
        await super().arrive()
        self._note(sent=self._sent_id, workspace=await self.workspace.during(self.session))

    async def record(self, call: Call, reply: Reply) -> None:
        await super().record(call, reply)
        refused = reply.error is not None and not reply.retryable and reply.status != 200
        self._note(
            call=call.model_dump(mode="json"),
            refusal=reply.body.decode(errors="replace") if refused else None,
        )

    def _note(self, **fields: object) -> None:
        assert self.session.trace
        self.session.trace.note(**fields, seconds_left=self.session.seconds_left())
