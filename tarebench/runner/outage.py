"""Outage detection. An outage stops a run, while a job that fails on its own account is dropped."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime

from tarebench.core.endings import Ending
from tarebench.core.experiment import Trial
from tarebench.core.records import Call, Outcome

# This many blocks failing, with no sign that other trials fare better, is an outage and drops none.
OUTAGE_BLOCKS = 3
# A trial that has run out of retries in this many earlier invocations is failing on its own account.
EARLIER_FAILURES = 2


class Outages:
    """A trial that ran out of retries is in doubt until a graded trial shows that the fault is its own."""

    def __init__(self, arms: set[str], retries: int, can_drop: Callable[[Ending], bool]) -> None:
        self.faults_before: Counter[Trial] = Counter()
        """Before this resume."""
        self.in_doubt: dict[Trial, Outcome] = {}
        self._arms, self._retries, self._can_drop = arms, retries, can_drop
        self._working_arms: set[str] = set()
        self._last_answer: dict[str, datetime] = {}
        self._failed_model: dict[Trial, str] = {}
        self._model_down: set[Trial] = set()
        """Their model stayed silent while a later trial of another arm was graded."""

    def note_call(self, trial: Trial, call: Call) -> None:
        if call.shared:
            return
        if call.answered:
            before = self._last_answer.get(call.sent_model, call.started_at)
            self._last_answer[call.sent_model] = max(before, call.started_at)
        elif call.state == "ended":
            self._failed_model[trial] = call.sent_model

    def note_graded(self, graded: Outcome) -> None:
        self._working_arms.add(graded.trial.arm)
        for trial, lost in list(self.in_doubt.items()):
            answered = self._model_answered(lost)
            if trial.arm == graded.trial.arm or (answered and answered >= lost.started_at):
                del self.in_doubt[trial]
            elif graded.started_at > lost.started_at:
                self._model_down.add(trial)

    def found(self) -> bool:
        """The provider failing one arm alone proves nothing yet, since a tool can make it do that."""
        every_arm = {trial.arm for trial in self.in_doubt} >= self._arms
        hopeless = EARLIER_FAILURES * (self._retries + 1)
        blocks = {
            (trial.task, trial.repeat)
            for trial, lost in self.in_doubt.items()
            if self.faults_before[trial] < hopeless
            and (every_arm or lost.ending != Ending.PROVIDER_OUTAGE or trial in self._model_down)
        }
        not_their_own = sum(not self._can_drop(lost.ending) for lost in self.in_doubt.values())
        return max(len(blocks), not_their_own) >= OUTAGE_BLOCKS

    def never_worked(self) -> bool:
        """Whether a trial is in doubt although nothing in the whole run shows that its arm can work."""
        return any(
            trial.arm not in self._working_arms and not (self._working_arms and self._model_answered(lost))
            for trial, lost in self.in_doubt.items()
        )

    def _model_answered(self, lost: Outcome) -> datetime | None:
        """If the provider failed this trial: when the model that did so last answered any call."""
        if lost.ending != Ending.PROVIDER_OUTAGE:
            return None
        return self._last_answer.get(self._failed_model.get(lost.trial, ""))
