"""A grader's two controls: every reference solution should pass, and no untouched repository should."""

import logging
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from tarebench import __version__
from tarebench.core.config import Config
from tarebench.core.errors import Fault
from tarebench.core.kinds import Spec
from tarebench.core.models import Json, Stored
from tarebench.core.privacy import scrub
from tarebench.core.records import SuiteInfo
from tarebench.core.task import Task
from tarebench.core.text import count, plain
from tarebench.grading import GRADERS, Grader
from tarebench.grading.task_check import reference
from tarebench.planning.assumptions import Assumptions
from tarebench.report.document import Document
from tarebench.sandbox import Sandboxes
from tarebench.setup.benchmark import choose_sandboxes
from tarebench.store import Run
from tarebench.store.differences import refuse_changes
from tarebench.store.rows import Rows
from tarebench.studies import public
from tarebench.studies.base import Report, Study
from tarebench.tasks import SUITES

log = logging.getLogger(__name__)


class ControlsManifest(Stored):
    """It is scrubbed as it is written."""

    experiment: str
    study: Spec
    suite: SuiteInfo
    sandbox: Spec
    versions: dict[str, str]
    rerun: str


class Graded(Stored):
    task: str
    image: str | None
    gold: bool | None
    """Whether the reference solution passed. None if the task has none."""
    no_patch: bool


class Controls(Study):
    def run(self, config: Config) -> Report:
        suite = SUITES.build(config.suite, "suite")
        grader = GRADERS.build(suite.grader, "suite.grader")
        grader.check()
        tasks, sandboxes = suite.load(), choose_sandboxes(config.sandbox, trusted=True)
        specs = {"grader": grader.model_dump(mode="json"), "source": suite.source()}
        manifest = ControlsManifest(
            experiment=config.name,
            study=self.model_dump(mode="json"),
            suite=suite.info(tasks).model_copy(update=scrub(specs)),
            sandbox=scrub(sandboxes.model_dump(mode="json")),
            versions={"tarebench": __version__, **grader.versions()},
            rerun=config.command,
        )
        folder, rows = Run(config.folder), Rows(config.folder / "rows.jsonl", Graded)
        with folder.locked(), closing(sandboxes), closing(grader):
            if was := folder.earlier(ControlsManifest):
                refuse_changes(folder.path, *(each.model_dump(exclude={"rerun"}) for each in (was, manifest)))
            folder.write_json("manifest.json", manifest.model_dump(mode="json"))
            done = {row.task for row in rows}
            tasks = [task for task in tasks if task.id not in done]
            sandboxes.start(f"controls-{secrets.token_hex(4)}", tasks)
            grader.start(sandboxes)
            with ThreadPoolExecutor(config.workers) as pool:
                for row in filter(None, pool.map(partial(_grade, grader, sandboxes), tasks)):
                    rows.append(row)
            summary = self.recompute(folder.path)
            folder.write_json("summary.json", summary)
        stopped = None if summary["complete"] else "some tasks could not be graded"
        return Report(summary, Document(verdict=summary["verdict"]), stopped)

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        tasks = len(SUITES.build(config.suite, "suite").outline())
        return self.free(config, f"grades {count(tasks, 'task')} twice, with no model", tasks=tasks)

    def public(self, folder: Path) -> dict[str, bytes]:
        return public.whole(folder, "manifest.json", "rows.jsonl")

    def recompute(self, folder: Path) -> Json:
        manifest, rows = (
            Run(folder).read_manifest(ControlsManifest),
            list(Rows(folder / "rows.jsonl", Graded)),
        )
        gold = {"tasks": sum(row.gold is not None for row in rows), "solved": sum(bool(r.gold) for r in rows)}
        no_patch = {"tasks": len(rows), "solved": sum(row.no_patch for row in rows)}
        unsound = sorted(row.task for row in rows if row.gold is False or row.no_patch)
        verdict = (
            f"The reference solution passes on {gold['solved']} of {count(gold['tasks'], 'task')}, and the "
            f"untouched repository on {no_patch['solved']} of {no_patch['tasks']}."
        )
        if unsound:
            verdict += f" Unsound: {plain(', '.join(unsound[:20]))}{', and others' * (len(unsound) > 20)}."
        return {
            "schema": 1,
            "evidence": "simulated",
            "experiment": manifest.experiment,
            "study": self.kind,
            "complete": len(rows) == len(manifest.suite.tasks),
            "verdict": verdict,
            "suite": manifest.suite.name,
            "grader": manifest.suite.grader["kind"],
            "gold": gold,
            "no_patch": no_patch,
            "unsound": unsound,
        }


def _grade(grader: Grader, sandboxes: Sandboxes, task: Task) -> Graded | None:
    try:
        gold = None
        if task.solution:
            _, patch = reference(task, task.solution, grader, sandboxes)
            gold = bool(patch and grader.grade(task, patch, sandboxes).solved)
        no_patch = grader.grade(task, b"", sandboxes).solved
    except Fault as fault:
        log.info("%s could not be graded: %s", plain(task.id), plain(str(fault)))
        return None
    log.info("%s: reference passes: %s; untouched passes: %s", plain(task.id), gold, no_patch)
    return Graded(task=task.id, image=scrub(task.image), gold=gold, no_patch=no_patch)
