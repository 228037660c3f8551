"""The results.json of Terminal-Bench's own harness, with an entry for each attempt. Version 2 uses Harbor."""

import re
from collections import Counter
from datetime import UTC
from pathlib import Path

import pandas as pd

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.models import Json, validate
from tarebench.core.text import count
from tarebench.importers.logs import Amount, Foreign, Moment, Reading
from tarebench.importers.pricing import Used

_ENDINGS = {
    "unset": Ending.FINISHED,
    "none": Ending.FINISHED,
    "agent_timeout": Ending.TIME_LIMIT,
    "test_timeout": Ending.TESTS_TIMEOUT,
    "context_length_exceeded": Ending.CONTEXT_LIMIT,
    "unknown_agent_error": Ending.AGENT_CRASH,
}


class _Attempt(Foreign):
    trial_name: str
    task_id: str
    is_resolved: bool | None
    failure_mode: str = "unset"
    total_input_tokens: Amount | None = None
    total_output_tokens: Amount | None = None
    trial_started_at: Moment | None = None

    @property
    def number(self) -> int:
        """Attempts are listed as they finish, which depends on their results, so that cannot pair them."""
        found = re.search(r"\.(\d{1,9})-of-\d", self.trial_name)
        return int(found[1]) if found else 0


class _Results(Foreign):
    results: list[_Attempt]
    n_resolved: int | None = None


def is_results(data: object) -> bool:
    results = data.get("results") if isinstance(data, dict) else None
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and first.keys() >= {"trial_name", "task_id", "is_resolved"}


def read(path: Path, data: object, reading: Reading) -> pd.DataFrame:
    run = validate(_Results, data, str(path))
    if run.n_resolved not in (None, solved := sum(bool(each.is_resolved) for each in run.results)):
        raise InputError(f"{path} counts {run.n_resolved} resolved and lists {solved}.")
    attempts = Counter[str]()
    rows: list[Json] = []
    for each in sorted(run.results, key=lambda each: (each.number, each.trial_name)):
        attempts[each.task_id] += 1
        row = {"task": each.task_id, "repeat": str(attempts[each.task_id]), "solved": bool(each.is_resolved)}
        tokens = {"input": each.total_input_tokens or 0, "output": each.total_output_tokens or 0}
        day = each.trial_started_at.astimezone(UTC).date() if each.trial_started_at else None
        costs = reading.costs([Used("", tokens)], day, graded=True, partial=not all(tokens.values()))
        rows.append({**row, "ending": str(_ENDINGS.get(each.failure_mode, each.failure_mode[:40])), **costs})
    if untested := sum(each.is_resolved is None for each in run.results):
        reading.notes.append(
            f"{path}: with no test result, {count(untested, 'attempt')} counted as unsolved, as in "
            "Terminal-Bench's own accuracy. The file does not say whether the provider was at fault."
        )
    frame = reading.frame(rows)
    if "input_tokens" in frame:
        reading.notes.append(
            "Terminal-Bench does not count cached tokens apart, so all input was priced as uncached."
            if "cost_usd" in frame
            else "Terminal-Bench records tokens and no cost. To price them as uncached, give --model."
        )
    return frame
