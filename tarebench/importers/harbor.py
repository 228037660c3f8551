"""Harbor's job folders: one folder per trial, each with a result.json."""

from collections import Counter
from datetime import UTC
from pathlib import Path

import pandas as pd

from tarebench.core.endings import Ending
from tarebench.core.models import Json, validate
from tarebench.importers.files import read_json
from tarebench.importers.logs import Amount, Foreign, Moment, Reading
from tarebench.importers.pricing import Used

_ENDINGS = {
    "AgentTimeoutError": Ending.TIME_LIMIT,
    "NonZeroAgentExitCodeError": Ending.AGENT_CRASH,
    "ContextWindowExceededError": Ending.CONTEXT_LIMIT,
    "ContextLengthExceededError": Ending.CONTEXT_LIMIT,
    "AgentSafetyRefusalError": Ending.REFUSAL,
    "VerifierTimeoutError": Ending.TESTS_TIMEOUT,
}


class _HarborUsage(Foreign):
    n_input_tokens: Amount | None = None
    """With the cached ones."""
    n_cache_tokens: Amount | None = None
    n_output_tokens: Amount | None = None
    cost_usd: Amount | None = None
    model_usage: "dict[str, _HarborUsage] | None" = None

    def used(self, model: str) -> list[Used]:
        if self.cost_usd is None and self.model_usage:
            return [part for name, usage in self.model_usage.items() for part in usage.used(name)]
        if self.cost_usd is None and None in (self.n_input_tokens, self.n_output_tokens):
            return []
        cached = self.n_cache_tokens or 0
        fresh = max(0, (self.n_input_tokens or 0) - cached)
        tokens = {"input": fresh, "cache_read": cached, "output": self.n_output_tokens or 0}
        return [Used(model, tokens, self.cost_usd)]


class _Named(Foreign):
    name: str


class _Agent(_Named):
    model_info: _Named | None = None


class _Verdict(Foreign):
    rewards: dict[str, float] | None = None


class _Exception(Foreign):
    exception_type: str


class _Step(Foreign):
    agent_result: _HarborUsage | None = None
    exception_info: _Exception | None = None


class _Trial(_Step):
    task_name: str
    agent_info: _Agent
    verifier_result: _Verdict | None = None
    reward_valid: bool = True
    started_at: Moment | None = None
    step_results: list[_Step] | None = None

    @property
    def model(self) -> str:
        return self.agent_info.model_info.name if self.agent_info.model_info else ""

    def rewards(self) -> dict[str, float]:
        return (self.verifier_result.rewards or {}) if self.verifier_result and self.reward_valid else {}

    def used(self) -> list[Used]:
        steps = [self] if self.agent_result else self.step_results or []
        return [part for step in steps if step.agent_result for part in step.agent_result.used(self.model)]

    def ending(self) -> str:
        for step in (self, *(self.step_results or ())):
            if error := step.exception_info:
                return str(_ENDINGS.get(error.exception_type, error.exception_type))
        return Ending.FINISHED.value


def results(folder: Path) -> list[Path]:
    return sorted(folder.glob("*__*/result.json"))


def read(folder: Path, reading: Reading) -> pd.DataFrame:
    trials = [validate(_Trial, read_json(path), str(path)) for path in results(folder)]
    # Harbor does not number its attempts. The order in which they began owes nothing to their results.
    trials.sort(key=lambda trial: trial.started_at.timestamp() if trial.started_at else 0)
    grades = reading.grades([trial.rewards() for trial in trials], usual="reward")
    attempts = Counter[tuple[str, str]]()
    rows: list[Json] = []
    for trial, solved in zip(trials, grades, strict=True):
        arm = "/".join(filter(None, (trial.agent_info.name, trial.model)))
        attempts[arm, trial.task_name] += 1
        # As in our own runs, work that makes the tests hang has failed.
        solved = 0.0 if solved is None and trial.ending() == Ending.TESTS_TIMEOUT else solved
        day = trial.started_at.astimezone(UTC).date() if trial.started_at else None
        row = {"task": trial.task_name, "arm": arm, "repeat": str(attempts[arm, trial.task_name])}
        costs = reading.pricer.columns(trial.used(), day, graded=solved is not None)
        rows.append({**row, "solved": solved, "ending": trial.ending(), **costs})
    frame = reading.frame(rows)
    if "input_usd" in frame:
        reading.notes.append(f"{folder}: Harbor counts no cache writes, so they were priced as plain input.")
    return frame if frame.arm.nunique() > 1 else frame.drop(columns="arm")
