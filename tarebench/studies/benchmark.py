"""The main study: paired trials of every arm on every task, and the verdict on them.

The analysis is imported where it is used, so that the first trial does not wait for pandas and scipy.
"""

import logging
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.endings import Ending
from tarebench.core.lock import Lock, Terms
from tarebench.core.models import Json
from tarebench.core.task import Task
from tarebench.runner import preflight, registration, signals, terms
from tarebench.runner.canary import canary
from tarebench.runner.driver import Driver, Stop
from tarebench.runner.engine import ENGINES, Engine, Workplace
from tarebench.runner.progress import Progress
from tarebench.runner.setup import Setup
from tarebench.sandbox import Sandboxes
from tarebench.store import Run
from tarebench.store.predictions import write_predictions
from tarebench.studies import public
from tarebench.studies.assumptions import Assumptions
from tarebench.studies.base import Report, Study

log = logging.getLogger(__name__)


class Benchmark(Study):
    calls_models: ClassVar[bool] = True

    def run(self, config: Config) -> Report:
        setup, run = Setup.of(config), Run(config.folder)
        engine = ENGINES.build(config.engine, "engine")
        engine.check()
        preflight.check(setup)
        if run.started:
            registered = registration.resume(config, run.manifest.registration)
        else:
            registered = registration.begin(config, partial(terms.of_setup, setup))
        used_before = run.manifest.sandbox["kind"] if run.started else None
        sandboxes = preflight.choose_sandboxes(
            config.sandbox, trusted=not setup.provider.paid, used_before=used_before
        )
        tasks = setup.suite.load()
        with run.locked():
            wanted = preflight.describe(setup, tasks, sandboxes)
            preflight.open_run(run, wanted.model_copy(update={"registration": registered}))
            stop = _drive(setup, run, tasks, sandboxes, engine)
            from tarebench.analysis import render, summarize

            summary = summarize(run)
            run.write_json("summary.json", summary.to_dict())
            write_predictions(run)
        return Report(summary.to_dict(), render(summary), _shortfall(stop, summary.blocks))

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        from tarebench.studies.planning import forecast, view

        data = forecast.plan(Setup.of(config), assumed)
        return Report(data, view.render(data))

    def render(self, summary: Json) -> RenderableType:
        from tarebench.analysis import Summary, render

        return render(Summary.model_validate(summary), full=True)

    def public(self, folder: Path) -> dict[str, bytes]:
        return {
            "manifest.json": public.manifest(Run(folder).manifest),
            "calls.jsonl": public.calls(folder),
            "trials.jsonl": public.outcomes(folder),
        }

    def recompute(self, folder: Path) -> Json:
        from tarebench.analysis import summarize

        return summarize(Run(folder)).to_dict()

    def terms(self, config: Config, lock: Lock | None = None) -> Terms:
        return terms.of_setup(Setup.of(config), lock)

    def recorded_terms(self, folder: Path, lock: Lock) -> Json:
        return terms.of_manifest(Run(folder).manifest, lock)


def _drive(setup: Setup, run: Run, tasks: list[Task], sandboxes: Sandboxes, engine: Engine) -> Stop | None:
    config, manifest = setup.config, run.manifest
    experiment = manifest.experiment
    blocks = experiment.blocks([task.id for task in tasks])
    driver = Driver(run, tasks, config.budget_usd, config.workers)
    if not any(map(driver.pending, blocks)) or (driver.graded and _stopped_at_look(run)):
        sandboxes.start(manifest.run_id, [])  # Sweeps away what a killed driver left.
        return None
    with setup.provider.serving(experiment, tasks, manifest.prices) as provider, ExitStack() as later:
        place = Workplace(run, driver.ledger, provider, sandboxes, setup.grader, config)
        sandboxes.start(manifest.run_id, tasks)
        setup.grader.start(sandboxes)
        try:
            with engine.start(place) as submit:
                if reason := canary(place, tasks[0]):
                    return Stop(Ending.TOOL_CRASH, reason)
                size = f"{len(tasks)} tasks × {len(experiment.arms)} arms × {experiment.repeats}"
                verb = "Resuming" if driver.graded else "Running"
                log.info(
                    "%s %s: %s in %s sandboxes, writing to %s",
                    verb,
                    config.name,
                    size,
                    sandboxes.kind,
                    run.path,
                )
                # These two outlast the engine, whose last trials are still to be recorded.
                later.enter_context(signals.stopping(driver.interrupt))
                progress = later.enter_context(
                    Progress(driver, len(blocks), len(experiment.arms), simulated=not provider.paid)
                )
                for count in experiment.analysis.stages(len(blocks)):
                    driver.drive(blocks[:count], submit, progress.tick)
                    if driver.stop or (count < len(blocks) and _stopped_at_look(run)):
                        break
        finally:
            driver.finish()
    return driver.stop


def _stopped_at_look(run: Run) -> bool:
    if not run.manifest.experiment.analysis.looks:
        return False
    from tarebench.analysis import summarize

    return summarize(run).stopped_at_look is not None


def _shortfall(stop: Stop | None, graded_blocks: int) -> str | None:
    if stop:
        return stop.detail or str(stop.ending)
    return None if graded_blocks else "no block was graded in every arm"
