"""Our summary of a study's pinned file: totals and intervals for each arm, and nothing about any one task."""

from pathlib import Path

import pandas as pd

from tarebench.analysis import Summary, analyze
from tarebench.analysis.summary import Cost
from tarebench.core.design import Design
from tarebench.core.errors import InputError, suggest
from tarebench.core.estimate import Estimate
from tarebench.core.models import Frozen, Stored, digest
from tarebench.publish.evidence.files import read_rows
from tarebench.publish.evidence.studies import OutsideStudy, StudyFolder, StudyRun
from tarebench.stats.verdict import Quality
from tarebench.store.rows import read

FILE = "summary.json"


class ArmTotals(Frozen):
    solved: int
    cost_usd: float | None


class Comparison(Frozen):
    """One arm against its control. The fields mean what they do in a `Contrast`."""

    tasks: int
    pairs: int
    arm: ArmTotals
    control: ArmTotals
    alpha: float
    margin: float
    cost_per_solved_ratio: Estimate
    without_one_task: tuple[float | None, float | None]
    """The least and the greatest ratio with any one task left out."""
    solve_rate_change: Estimate
    cost: Cost
    quality: Quality
    saves: bool

    @classmethod
    def of(cls, summary: Summary, arm: str) -> "Comparison":
        found = {each.arm: each for each in summary.contrasts if each.control == summary.control}
        if arm not in found:
            raise InputError(f"no arm {arm!r} is compared with the control. {suggest(arm, found)}")
        totals = {
            role: ArmTotals(solved=summary.arms[name].solved, cost_usd=summary.arms[name].cost_usd)
            for role, name in (("arm", arm), ("control", summary.control))
        }
        shared = found[arm].model_dump(include=cls.model_fields.keys() - totals.keys())
        ends = found[arm].leave_one_out
        without = (ends.low, ends.high) if ends else (None, None)
        return cls.model_validate(shared | totals | {"margin": summary.margin, "without_one_task": without})


class StudySummary(Stored):
    made_from: str
    """A hash of the pin, of how the file is read, and of the arms that are compared."""
    runs: dict[str, dict[str, Comparison]]


def made_from(study: OutsideStudy) -> str:
    assert study.file
    runs = {name: [run.control, sorted(run.arms)] for name, run in study.runs.items() if run.control}
    return digest([study.file.model_dump(mode="json", exclude_defaults=True), runs])


def summarize(study: OutsideStudy, path: Path) -> StudySummary:
    assert study.file
    rows = read_rows(path, study.file)
    runs = {name: _compared(rows, run) for name, run in study.runs.items() if run.control}
    return StudySummary(made_from=made_from(study), runs=runs)


def _compared(rows: pd.DataFrame, run: StudyRun) -> dict[str, Comparison]:
    """The arms share one error budget, as in `analyze`. A row that one arm lacks costs no other its task."""
    assert run.control
    known = set(rows.arm)
    if absent := [name for name in (run.control, *run.arms) if name not in known]:
        raise InputError(f"the file has no arm {absent[0]!r}. {suggest(absent[0], known)}")
    design = Design(control=run.control, alpha=Design(control=run.control).alpha / len(run.arms))
    return {
        arm: Comparison.of(analyze(rows[rows.arm.isin([run.control, arm])], design=design), arm)
        for arm in run.arms
    }


def stored(folder: StudyFolder) -> StudySummary:
    file, fix = folder.path / FILE, f"Run: tarebench publish {folder.path} --download (or --copy FILE)"
    if not file.is_file():
        raise InputError(f"{folder.path} has no {FILE}. {fix}")
    summary = read(StudySummary, file)
    arms = {name: set(run.arms) for name, run in folder.study.runs.items() if run.control}
    if summary.made_from != made_from(folder.study) or arms != {n: set(a) for n, a in summary.runs.items()}:
        raise InputError(f"{file} was made from another file, other columns or other arms. {fix}")
    return summary
