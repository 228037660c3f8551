"""A run's patches in SWE-bench's standard form, for anyone to grade again."""

import json
from pathlib import Path

from tarebench.store.folder import Run


def write_predictions(run: Run) -> None:
    """One predictions.jsonl an arm. It holds a task once, so repeat N goes to predictions.N.jsonl."""
    if run.manifest.suite.grader.get("kind") == "harbor":  # Its changes are archives, and no patches.
        return
    name = run.manifest.experiment.name
    started: set[Path] = set()
    for outcome in (outcome for outcome in run.outcomes if not outcome.ending.is_fault):
        trial = outcome.trial
        try:
            patch = run.patch(outcome).decode(errors="replace")
        except FileNotFoundError:  # Patches are private, and a user may have deleted them.
            continue
        path = (
            run.path
            / "predictions"
            / trial.arm
            / f"predictions{f'.{trial.repeat}' if trial.repeat else ''}.jsonl"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        row = {"instance_id": trial.task, "model_name_or_path": f"{name}.{trial.arm}", "model_patch": patch}
        with path.open("a" if path in started else "w", encoding="utf-8") as file:
            file.write(json.dumps({**row, "schema": 1}) + "\n")
        started.add(path)
