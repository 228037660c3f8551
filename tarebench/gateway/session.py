"""One attempt at a trial, as the gateway sees it: a token, a tag, limits and what has been spent."""

import asyncio
import secrets
from collections.abc import Callable, Sequence

from tarebench.core.clock import monotonic, paused
from tarebench.core.endings import Ending
from tarebench.core.experiment import Limits, Trial
from tarebench.core.records import Call
from tarebench.gateway.extensions import ExtensionWatch
from tarebench.gateway.history import RequestHistory
from tarebench.gateway.rewriter import Rewriter
from tarebench.interventions import Intervention, RequestIntervention
from tarebench.traces import TraceWriter
from tarebench.wire.tags import new_tag

# A reply's worst case can be near a trial's whole limit, so it takes this many without usage to end one.
_UNMETERED_REPLIES = 3


class Stopped(Exception):
    """The session takes no more requests. Its `ending` says why."""


class Session:
    """The gateway's state for one attempt. If it has a `trace`, requests and replies are written there."""

    def __init__(
        self,
        trial: Trial,
        attempt: int,
        key: str,
        limits: Limits,
        interventions: Sequence[Intervention] = (),
        trace: TraceWriter | None = None,
    ) -> None:
        self.trial = trial
        self.attempt = attempt
        self.limits = limits
        self.trace = trace
        self.token = f"tarebench-{secrets.token_hex(16)}"
        """The dummy key that the agent holds. It spends for this trial alone, while the trial lasts."""
        self.tag = new_tag(key)
        self.rewriter = Rewriter([item for item in interventions if isinstance(item, RequestIntervention)])
        self.changed: Callable[[], bool] = lambda: any(item.actions for item in interventions)
        """Whether the arm has changed anything, and so answers for the requests that follow."""
        self.extensions = ExtensionWatch(interventions)
        self.history = RequestHistory()
        self.steps = 0
        self.spent = 0.0
        self.spent_upper = 0.0
        self.refused: dict[str, str] = {}
        """For each model that has never answered, why it refused a request."""
        self._answering: set[str] = set()
        self.served: dict[str, str | None] = {}
        """The model that last answered each thread."""
        self.parent_models: set[str] = set()
        """Those that answered the agent itself, in any phase, as against its subagents."""
        self.ending: Ending | None = None
        self.detail = ""
        self.broken: dict[str, int] = {}
        """For each thread whose latest replies broke off, how many did so in a row."""
        self.rejection = ""
        """The provider's complaint about the latest request that it found invalid."""
        self.abandoned = False
        """A client gave up on a request that was held up, and no answer has reached one since."""
        self.paused_before_answer = paused()
        """The process's pauses up to the latest answer that reached a client."""
        self.requests = 0
        """How many are being handled now."""
        self._deadline = monotonic() + limits.seconds
        self._unmetered = 0
        self._waited_s = 0.0
        self._waited_until = monotonic()

    def seconds_left(self) -> float:
        return self._deadline - monotonic()

    def extend_deadline(self, seconds: float) -> None:
        """Give back time that the provider or the budget took, which is not the arm's doing."""
        self._deadline += seconds

    excuse = extend_deadline  # Its released name.

    def waited(self, since: float) -> None:
        """Give back the time from `since` until now. Waits that overlap count once."""
        now = monotonic()
        seconds, self._waited_until = now - max(since, self._waited_until), now
        self._waited_s += seconds
        self.extend_deadline(seconds)

    def held_s(self) -> float:
        """The seconds that the attempt has been held up, by waits and by pauses of the process."""
        return self._waited_s + paused()

    async def pause(self, seconds: float, unless: Callable[[], bool] = lambda: False) -> None:
        until = monotonic() + seconds
        while not (self.ending or unless()) and (now := monotonic()) < until:
            await asyncio.sleep(min(until - now, 0.1))
            self.waited(now)

    def admit(self) -> None:
        """Raise Stopped unless another call may be made."""
        if self.ending:
            raise Stopped
        if self.steps >= self.limits.steps:
            raise self.stop(Ending.STEP_LIMIT)
        if self.spent >= self.limits.cost_usd:
            raise self.stop(Ending.COST_LIMIT)
        if self.spent_upper >= self.limits.cost_usd and self._unmetered >= _UNMETERED_REPLIES:
            raise self.stop(Ending.PROVIDER_OUTAGE, "the provider's replies report no usage")
        if self.seconds_left() <= 0:
            raise self.stop(Ending.TIME_LIMIT)

    def count(self, call: Call) -> None:
        if call.answered and not call.warming:
            self.steps += 1
            self.served[call.thread] = call.served_model
            if not call.by_subagent:
                self.parent_models.add(call.served_model or call.sent_model)
            self.spent += call.known_usd
            self.spent_upper += call.upper_usd
            self._unmetered += call.cost_usd is None
            self._answering.add(call.requested_model)
            self.refused.pop(call.requested_model, None)

    def reject(self, model: str, complaint: str) -> None:
        """Note that the provider found a request invalid."""
        self.rejection = complaint
        if model not in self._answering and not self.rewriter.wire.too_long(complaint):
            self.refused[model] = complaint

    def conclude(self) -> None:
        """A model that refused all that it was sent is set up wrongly, unless the arm changed something."""
        if self.changed():
            return
        for model, complaint in self.refused.items():
            self.stop(Ending.REQUEST_REJECTED, f"{model} refused its first request: {complaint}")

    def stop(self, ending: Ending, detail: str = "") -> Stopped:
        """The first reason stands, unless a later one must stop the whole run."""
        if not self.ending or (ending.stops_run and not self.ending.stops_run):
            self.ending, self.detail = ending, detail
        return Stopped()
