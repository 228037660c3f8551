"""The main study: paired trials of every arm on every task, and the verdict on them.

The analysis is imported where it is used, so that the first trial does not wait for pandas and scipy.
"""

from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.planning.assumptions import Assumptions
from tarebench.prereg import plan, registration
from tarebench.runner import preflight
from tarebench.runner.engine import ENGINES
from tarebench.runner.scheduler import Stop
from tarebench.runner.setup import Setup
from tarebench.store import Run
from tarebench.store.predictions import write_predictions
from tarebench.studies import public
from tarebench.studies.base import Report, Study
from tarebench.studies.trials import run_trials


class Benchmark(Study):
    calls_models: ClassVar[bool] = True

    def run(self, config: Config) -> Report:
        run = Run(config.folder)
        earlier = plan.settings_of(run.manifest) if run.started else registration.locked_settings(config)
        setup = Setup.of(config, earlier)
        engine = ENGINES.build(config.engine, "engine")
        engine.check()
        preflight.check(setup)
        if run.started:
            registered = registration.resume(config, run.manifest.registration)
        else:
            registered = registration.begin(config, partial(plan.of_setup, setup))
        used_before = run.manifest.sandbox["kind"] if run.started else None
        sandboxes = preflight.choose_sandboxes(
            setup.config.sandbox, trusted=not setup.provider.paid, used_before=used_before
        )
        tasks = setup.suite.load()
        with run.locked():
            wanted = preflight.describe(setup, tasks, sandboxes)
            preflight.open_run(run, wanted.model_copy(update={"registration": registered}))
            stop = run_trials(setup, run, tasks, sandboxes, engine)
            from tarebench.analysis import summarize
            from tarebench.report.benchmark import render

            summary = summarize(run)
            run.write_json("summary.json", summary.to_dict())
            write_predictions(run)
        return Report(summary.to_dict(), render(summary), _shortfall(stop, summary.blocks))

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        from tarebench.planning import forecast, report

        data = forecast.plan(Setup.of(config), assumed)
        return Report(data, report.render(data))

    def render(self, summary: Json) -> RenderableType:
        from tarebench.analysis import Summary
        from tarebench.report.benchmark import render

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

    def recompute_under(self, folder: Path, rules: int) -> Json:
        from tarebench.analysis import summarize

        return summarize(Run(folder), rules=rules).to_dict()

    def terms(self, config: Config, lock: Lock | None = None) -> RegisteredPlan:
        return plan.of_setup(Setup.of(config, lock.terms if lock else None), lock)

    def recorded_terms(self, folder: Path, lock: Lock) -> Json:
        return plan.of_manifest(Run(folder).manifest, lock)


def _shortfall(stop: Stop | None, graded_blocks: int) -> str | None:
    if stop:
        return stop.detail or str(stop.ending)
    return None if graded_blocks else "no block was graded in every arm"
