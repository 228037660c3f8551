"""A run's patches in SWE-bench's standard form, for anyone to grade again."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from tarebench.core.records import Outcome
from tarebench.store.folder import Run


def write_predictions(run: Run) -> None:
    """One predictions.jsonl an arm. It holds a task once, so repeat N goes to predictions.N.jsonl."""
    if run.manifest.suite.grader.get("kind") == "harbor":  # Its changes are archives, and no patches.
        return
    files: dict[tuple[str, int], list[Outcome]] = defaultdict(list)
    for outcome in run.outcomes:
        if not outcome.ending.is_fault:
            files[outcome.trial.arm, outcome.trial.repeat].append(outcome)
    for (arm, repeat), outcomes in files.items():
        lines = _lines(run, outcomes)
        if first := next(lines, None):
            path = run.path / "predictions" / arm / f"predictions{f'.{repeat}' if repeat else ''}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="utf-8") as file:
                file.writelines(chain([first], lines))


def _lines(run: Run, outcomes: list[Outcome]) -> Iterator[str]:
    for outcome in outcomes:
        try:
            patch = run.patch(outcome).decode(errors="replace")
        except FileNotFoundError:  # Patches are private, and a user may have deleted them.
            continue
        trial, name = outcome.trial, run.manifest.experiment.name
        row = {"instance_id": trial.task, "model_name_or_path": f"{name}.{trial.arm}", "model_patch": patch}
        yield json.dumps({**row, "schema": 1}) + "\n"
