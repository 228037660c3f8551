"""Harbor's job folders: one folder per trial, each with a result.json."""

import re
from collections import Counter
from datetime import UTC
from pathlib import Path

import pandas as pd

from tarebench.core.endings import Ending
from tarebench.core.models import Json, validate
from tarebench.importers.files import read_json
from tarebench.importers.logs import Amount, Foreign, Moment, Reading, check_version, names_provider
from tarebench.importers.pricing import Used

_ENDINGS = {
    "AgentTimeoutError": Ending.TIME_LIMIT,
    "NonZeroAgentExitCodeError": Ending.AGENT_CRASH,
    "ContextWindowExceededError": Ending.CONTEXT_LIMIT,
    "ContextLengthExceededError": Ending.CONTEXT_LIMIT,
    "AgentSafetyRefusalError": Ending.REFUSAL,
    "VerifierTimeoutError": Ending.TESTS_TIMEOUT,
}
# After these, and after a provider's error, Harbor now marks a reward invalid. Older versions kept it.
_NOT_THE_AGENTS = re.compile(
    r"(Agent)?AuthenticationError|PermissionDeniedError|(Model|ApiProviderResource)?NotFoundError"
    r"|ApiUsageLimitError|NetworkConnectionError|Timeout|CancelledError"
)
# Older versions also gave one name to every failure of an agent's command, with its output as the message.
_API_ERROR = re.compile(r"API Error: (429|5\d\d|Overloaded|Connection|Request rejected \(429)")


class _HarborUsage(Foreign):
    n_input_tokens: Amount | None = None
    """With the cached ones."""
    n_cache_tokens: Amount | None = None
    n_output_tokens: Amount | None = None
    cost_usd: Amount | None = None
    model_usage: "dict[str, _HarborUsage] | None" = None

    def used(self, model: str) -> list[Used]:
        parts = [part for name, usage in (self.model_usage or {}).items() for part in usage.used(name)]
        if parts and not self.cost_usd:
            return parts
        cached = self.n_cache_tokens or 0
        fresh = max(0, (self.n_input_tokens or 0) - cached)
        tokens = {"input": fresh, "cache_read": cached, "output": self.n_output_tokens or 0}
        return [Used(model, tokens, self.cost_usd)]

    def is_partial(self) -> bool:
        """Whether half of the tokens are missing, or the stated cost leaves out a model that was used."""
        parts = list((self.model_usage or {}).values())
        if not self.cost_usd:
            return not all(part.cost_usd or _both(part) for part in parts or [self])
        priced = sum(part.cost_usd or 0 for part in parts)
        return self.cost_usd <= priced + 1e-9 and any(p.n_output_tokens and not p.cost_usd for p in parts)


def _both(usage: _HarborUsage) -> bool:
    """Whether it counts both input and output, or neither."""
    tokens = usage.n_input_tokens, usage.n_output_tokens
    return all(tokens) or tokens == (0, 0)


class _Named(Foreign):
    name: str


class _Agent(_Named):
    model_info: _Named | None = None


class _Verdict(Foreign):
    rewards: dict[str, float] | None = None


class _Exception(Foreign):
    exception_type: str
    exception_message: str | None = None

    def is_providers(self, old: bool) -> bool:
        name, message = self.exception_type, self.exception_message or ""
        if name == "RetryError":
            return names_provider(message)
        if old and name in ("NonZeroAgentExitCodeError", "RuntimeError"):
            return bool(_API_ERROR.search(message.partition("\nstdout: ")[2][-2000:]))
        return names_provider(name)


class _Step(Foreign):
    agent_result: _HarborUsage | None = None
    exception_info: _Exception | None = None


class _Trial(_Step):
    task_name: str
    agent_info: _Agent
    verifier_result: _Verdict | None = None
    reward_valid: bool | None = None
    """Older versions leave it out."""
    started_at: Moment | None = None
    step_results: list[_Step] | None = None

    @property
    def model(self) -> str:
        return self.agent_info.model_info.name if self.agent_info.model_info else ""

    def errors(self) -> list[_Exception]:
        return [step.exception_info for step in (self, *(self.step_results or ())) if step.exception_info]

    def provider_error(self) -> _Exception | None:
        return next((error for error in self.errors() if error.is_providers(self.reward_valid is None)), None)

    def rewards(self) -> dict[str, float]:
        valid = self.reward_valid
        if valid is None:
            valid = not any(_NOT_THE_AGENTS.fullmatch(error.exception_type) for error in self.errors())
        if not (self.verifier_result and valid) or self.provider_error():
            return {}
        return self.verifier_result.rewards or {}

    def usages(self) -> list[_HarborUsage]:
        steps = [self] if self.agent_result else self.step_results or []
        return [step.agent_result or _HarborUsage() for step in steps]

    def ending(self) -> str:
        if error := self.provider_error():
            return error.exception_type if names_provider(error.exception_type) else "provider_error"
        name = next((error.exception_type for error in self.errors()), Ending.FINISHED.value)
        return str(_ENDINGS.get(name, name))


def results(folder: Path) -> list[Path]:
    return sorted(folder.glob("*__*/result.json"))


def _trial(path: Path) -> _Trial:
    if isinstance(data := read_json(path), dict):
        check_version(path, "Harbor", data.get("schema_version"), [1])
    return validate(_Trial, data, f"{path} is not a Harbor trial's result")


def read(folder: Path, reading: Reading) -> pd.DataFrame:
    trials = [_trial(path) for path in results(folder)]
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
        used = [part for usage in trial.usages() for part in usage.used(trial.model)]
        costs = reading.costs(
            used, day, solved is not None, any(map(_HarborUsage.is_partial, trial.usages()))
        )
        rows.append({**row, "solved": solved, "ending": trial.ending(), **costs})
    frame = reading.frame(rows)
    if "input_usd" in frame:
        reading.notes.append(f"{folder}: Harbor counts no cache writes, so they were priced as plain input.")
    return frame if frame.arm.nunique() > 1 else frame.drop(columns="arm")
