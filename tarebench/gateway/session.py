"""One attempt at a trial, as the gateway sees it: a token, a tag, limits and what has been spent."""

import asyncio
import secrets
import time
from collections.abc import Sequence

from tarebench.core.endings import Ending
from tarebench.core.experiment import Limits, Trial
from tarebench.core.messages import too_long
from tarebench.core.records import Call
from tarebench.core.tags import new_tag
from tarebench.gateway.rewriter import Rewriter
from tarebench.interventions import Intervention, RequestIntervention


class Stopped(Exception):
    """The session takes no more requests. Its `ending` says why."""


class Session:
    def __init__(
        self, trial: Trial, attempt: int, key: str, limits: Limits, interventions: Sequence[Intervention] = ()
    ) -> None:
        self.trial = trial
        self.attempt = attempt
        self.limits = limits
        self.token = f"tarebench-{secrets.token_hex(16)}"
        """The dummy key that the agent holds. It spends for this trial alone, while the trial lasts."""
        self.tag = new_tag(key)
        self.rewriter = Rewriter([item for item in interventions if isinstance(item, RequestIntervention)])
        self.steps = 0
        self.spent = 0.0
        self.spent_upper = 0.0
        self.refused: dict[str, str] = {}
        """For each model that has never answered, why it refused a request that nothing had changed."""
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
        self.requests = 0
        """How many are being handled now."""
        self._deadline = time.monotonic() + limits.seconds

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def excuse(self, seconds: float) -> None:
        """Give back time that the provider or the budget took, which is not the arm's doing."""
        self._deadline += seconds

    async def pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.ending and (left := until - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.2))

    def admit(self) -> None:
        """Raise Stopped unless another call may be made."""
        if self.ending:
            raise Stopped
        if self.steps >= self.limits.steps:
            raise self.stop(Ending.STEP_LIMIT)
        if self.spent >= self.limits.cost_usd:
            raise self.stop(Ending.COST_LIMIT)
        if self.spent_upper >= self.limits.cost_usd:
            raise self.stop(Ending.PROVIDER_OUTAGE, "the provider's replies report no usage")
        if self.seconds_left() <= 0:
            raise self.stop(Ending.TIME_LIMIT)

    def count(self, call: Call) -> None:
        if call.answered:
            self.steps += 1
            self.served[call.thread] = call.served_model
            if not call.by_subagent:
                self.parent_models.add(call.served_model or call.sent_model)
            self.spent += call.known_usd
            self.spent_upper += call.upper_usd
            self._answering.add(call.requested_model)
            self.refused.pop(call.requested_model, None)

    def reject(self, model: str, complaint: str) -> None:
        """Note that the provider found a request invalid."""
        self.rejection = complaint
        if model not in self._answering and not self.rewriter.acted and not too_long(complaint):
            self.refused[model] = complaint

    def conclude(self) -> None:
        """A model that refused all that it was sent is set up wrongly, which is no failure of the arm's."""
        for model, complaint in self.refused.items():
            self.stop(Ending.REQUEST_REJECTED, f"{model} refused its first request: {complaint}")

    def stop(self, ending: Ending, detail: str = "") -> Stopped:
        """The first reason stands, unless a later one must stop the whole run."""
        if not self.ending or (ending.stops_run and not self.ending.stops_run):
            self.ending, self.detail = ending, detail
        return Stopped()
