"""The SWE-bench grader's reports: the final one, or a report.json per instance. They hold no costs."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd
from pydantic import RootModel

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.models import validate
from tarebench.core.text import count
from tarebench.importers.files import read_json, read_text
from tarebench.importers.logs import Foreign, Reading, check_version

Result = tuple[float | None, str]
"""A grade and an ending."""

_LOG = "run_instance.log"
_LISTS = {"resolved_ids", "unresolved_ids"}
_FINAL_ONLY = {"total_instances", "submitted_ids", "completed_ids", "empty_patch_ids", "error_ids"}
_ERROR: Result = None, "grader_error"
_INFRA: Result = None, "infra_failure"
# The grader calls these errors, as it does a missing image. Only its log tells them apart.
_FAILURES = {
    Ending.PATCH_FAILED: re.compile(r"^\d[^\n]{22} - INFO - >>>>> Patch Apply Failed", re.M),
    Ending.TESTS_TIMEOUT: re.compile(r"^\S*EvaluationError: [^\n]{0,300}Test timed out", re.M),
}


class _Final(Foreign):
    resolved_ids: list[str]
    unresolved_ids: list[str]
    empty_patch_ids: tuple[str, ...] = ()
    error_ids: tuple[str, ...] = ()
    infra_failure_ids: tuple[str, ...] = ()
    failure_reasons: dict[str, str] | None = None
    resolved_instances: int | None = None

    def check(self, path: Path) -> None:
        """Other tools borrow these names, for lists with an entry for each attempt."""
        listed = Counter([*self.resolved_ids, *self.unresolved_ids])
        if twice := [task for task, times in listed.items() if times > 1]:
            raise InputError(
                f"{path} grades {twice[0]!r} more than once, so it is not a SWE-bench report. "
                "Give a table with a row for each attempt."
            )
        if self.resolved_instances not in (None, len(self.resolved_ids)):
            raise InputError(
                f"{path} counts {self.resolved_instances} resolved and lists {len(self.resolved_ids)}."
            )


class _Early(Foreign):
    """The results.json of swebench 1."""

    no_generation: list[str]
    generated: list[str]
    with_logs: list[str]
    install_fail: tuple[str, ...] = ()
    reset_failed: tuple[str, ...] = ()
    resolved: list[str]

    def results(self) -> dict[str, Result]:
        results = dict.fromkeys(self.generated, _ERROR)
        results |= dict.fromkeys(self.no_generation, (0.0, Ending.EMPTY_PATCH.value))
        results |= dict.fromkeys(self.with_logs, (0.0, Ending.FINISHED.value))
        results |= dict.fromkeys([*self.install_fail, *self.reset_failed], _INFRA)
        return results | dict.fromkeys(self.resolved, (1.0, Ending.FINISHED.value))


class _Instance(Foreign):
    resolved: bool
    patch_exists: bool
    infra_failure: bool = False

    def result(self) -> Result:
        if self.infra_failure:
            return _INFRA
        return float(self.resolved), (Ending.FINISHED if self.patch_exists else Ending.EMPTY_PATCH).value


class _Instances(RootModel[dict[str, _Instance]]):
    pass


def is_report(data: object) -> bool:
    if not (isinstance(data, dict) and data):
        return False
    if data.keys() >= _LISTS:
        return data.keys() == _LISTS or bool(data.keys() & _FINAL_ONLY)
    return data.keys() >= {"no_generation", "resolved"} or all(
        isinstance(each, dict) and "patch_exists" in each for each in data.values()
    )


def instances(folder: Path) -> list[Path]:
    """The instances' folders, under a model's folder or a run's."""
    for depth in ("*", "*/*"):
        if found := {
            path.parent for name in ("report.json", _LOG) for path in folder.glob(f"{depth}/{name}")
        }:
            return sorted(found)
    return []


def read_report(path: Path, data: dict[str, object], reading: Reading) -> pd.DataFrame:
    if "no_generation" in data and "generated" not in data:
        raise InputError(
            f"{path} lists the solved tasks and not the others. Give the grader's report, or "
            "per_instance_details.json."
        )
    if "no_generation" in data:
        return _frame(validate(_Early, data, str(path)).results(), reading)
    if "resolved_ids" not in data:
        return _frame(_per_instance(data, path), reading)
    check_version(path, "SWE-bench", data.get("schema_version"), [1, 2])
    report = validate(_Final, data, str(path))
    report.check(path)
    # The report is named MODEL.RUN.json, and either part may hold a dot.
    folders = path.parent.glob("logs/run_evaluation/*/*")
    logs = next((folder for folder in folders if f"{folder.name}.{folder.parent.name}" == path.stem), None)
    logged = {folder.name: folder for folder in instances(logs)} if logs else {}
    results: dict[str, Result] = {}
    for task in report.error_ids:
        timed_out = (report.failure_reasons or {}).get(task) == "tests_timed_out"
        results[task] = _from_log(logged[task]) if task in logged else _ERROR
        if timed_out:
            results[task] = 0.0, Ending.TESTS_TIMEOUT.value
    if unexplained := sum(results[task] == _ERROR and task not in logged for task in results):
        reading.notes.append(
            f"{path} lists {count(unexplained, 'error')}, left out as no grade. A patch that does not apply "
            "is listed so too, and leaving it out flatters the arm. Keep logs/ beside the report."
        )
    results |= dict.fromkeys(report.empty_patch_ids, (0.0, Ending.EMPTY_PATCH.value))
    results |= dict.fromkeys(report.unresolved_ids, (0.0, Ending.FINISHED.value))
    results |= dict.fromkeys(report.infra_failure_ids, _INFRA)
    results |= dict.fromkeys(report.resolved_ids, (1.0, Ending.FINISHED.value))
    return _frame(results, reading)


def read_folder(folder: Path, reading: Reading) -> pd.DataFrame:
    found = instances(folder)
    if len(models := sorted({instance.parent.name for instance in found})) > 1:
        raise InputError(f"{folder} holds several models' reports. Give each, such as {folder / models[0]}.")
    results: dict[str, Result] = {}
    for instance in found:
        path = instance / "report.json"
        results |= (
            _per_instance(read_json(path), path) if path.exists() else {instance.name: _from_log(instance)}
        )
    reading.notes.append(
        "The SWE-bench grader makes no folder for an empty patch, so such a failure is left out, which "
        "flatters its arm. The grader's final report counts it."
    )
    return _frame(results, reading)


def _per_instance(data: object, path: Path) -> dict[str, Result]:
    return {task: report.result() for task, report in validate(_Instances, data, str(path)).root.items()}


def _from_log(instance: Path) -> Result:
    # The marks are ASCII, and the log quotes whatever the patch held.
    log = read_text(instance / _LOG, "latin-1") if (instance / _LOG).exists() else ""
    return next(((0.0, ending.value) for ending, mark in _FAILURES.items() if mark.search(log)), _ERROR)


def _frame(results: dict[str, Result], reading: Reading) -> pd.DataFrame:
    return reading.frame([{"task": task, "solved": r[0], "ending": r[1]} for task, r in results.items()])
