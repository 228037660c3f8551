"""The main study: paired trials of every arm on every task, and the verdict on them.

The analysis is imported where it is used, so that the first trial does not wait for pandas and scipy.
"""

import logging
from pathlib import Path

from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.core.privacy import scrub
from tarebench.core.records import Manifest
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.cost import likely_trials, limit_warnings
from tarebench.prereg import registration
from tarebench.runner.engine import ENGINES
from tarebench.runner.scheduler import Stop
from tarebench.runner.trials import run_trials
from tarebench.setup import reuse
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.setup.folder import to_resume
from tarebench.store import Run
from tarebench.store.invocation import Invocation
from tarebench.store.predictions import write_predictions
from tarebench.studies import public
from tarebench.studies.base import Report
from tarebench.studies.paid import PaidStudy
from tarebench.tasks.prompt_flags import warning

log = logging.getLogger(__name__)


class Benchmark(PaidStudy):
    setup_type = BenchmarkSetup

    def setup(self, config: Config, earlier: Json | None = None) -> BenchmarkSetup:
        return BenchmarkSetup.of(config, earlier)

    def run(self, config: Config) -> Report:
        ENGINES.build(config.engine, "engine").check()
        if config.reuse:
            if was := self.begun(run := Run(config.folder), config):
                reuse.check_source(run, config, was)
            # Its design was chosen with the earlier result in hand, so no lock can vouch for it.
            config = config.model_copy(update={"exploratory": True})
        return super().run(_apart_as_begun(config))

    def begun(self, run: Run, config: Config) -> Manifest | None:
        was = to_resume(run, Manifest)
        return None if was and reuse.can_start_anew(run, config, was) else was

    def first_settings(self, config: Config) -> Json | None:
        return reuse.reused_settings(config) if config.reuse else super().first_settings(config)

    def open(self, run: Run, setup: BenchmarkSetup, wanted: Manifest) -> None:
        if was := self.begun(run, setup.config):
            reuse.check_age(run, setup.config, was)
        elif setup.config.reuse:
            reuse.start_from(run, setup, wanted)
            return
        else:
            reuse.discard(run)
        super().open(run, setup, wanted)

    def terms(self, config: Config, lock: Lock | None = None) -> RegisteredPlan:
        if config.reuse:
            raise InputError("A run with reuse is exploratory, and cannot be registered. Leave out reuse.")
        return super().terms(config, lock)

    def carry_out(self, setup: BenchmarkSetup, run: Run) -> Report:
        if setup.provider.paid and (doubts := warning(setup.tasks)):
            log.warning(doubts)
        if setup.provider.paid:
            for binding in limit_warnings(setup, likely_trials(setup, Assumptions(), {}, {})):
                log.warning("Warning: %s, in a new run.", binding)
        if setup.provider.paid and setup.experiment.coupled:
            from tarebench.planning.coupling import out_of_reach

            if too_small := out_of_reach(setup):
                log.warning(too_small)
        stop = run_trials(setup, run, ENGINES.build(setup.config.engine, "engine"))
        from tarebench.analysis import summarize

        summary = summarize(run)
        run.write_json("summary.json", summary.to_dict())
        write_predictions(run)
        data = summary.to_dict()
        return Report(data, self.render_run(run.path, data), _shortfall(stop, summary.blocks))

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        from tarebench.planning import forecast, report

        locked = None if config.reuse else registration.locked_settings(config)
        limits = {name: value for name, value in (locked or {}).items() if name == "limits"}
        data = forecast.plan(
            self.setup(config, reuse.reused_settings(config) if config.reuse else limits), assumed
        )
        changes = data["recommended"]["overrides"] if data["recommended"] else []
        if locked and changes:
            data["warnings"].append(
                "This experiment has a lock. To change its design, amend the lock or add exploratory=true."
            )
        command = Invocation.of(config).command(config.folder, *changes, shared=False)
        return Report(data, report.render(data, command if config.overrides else ""))

    def render(self, summary: Json) -> RenderableType:
        from tarebench.analysis import Summary
        from tarebench.report.benchmark import render

        return render(Summary.model_validate(summary), full=True)

    def render_run(self, folder: Path, summary: Json, *, shared: bool = False) -> RenderableType:
        from tarebench.analysis import Summary
        from tarebench.report.benchmark import document
        from tarebench.report.next_step import origin_of

        return document(Summary.model_validate(summary), origin=origin_of(folder, shared=shared))

    def public_rows(self, folder: Path) -> dict[str, bytes]:
        return {"trials.jsonl": public.outcomes(folder)}

    def scrub_manifest(self, data: Json) -> None:
        data["experiment"]["arms"] = {name: scrub(arm) for name, arm in data["experiment"]["arms"].items()}
        data["sandbox"] = scrub(data["sandbox"])
        data["suite"] |= {name: scrub(data["suite"][name]) for name in ("source", "grader")}

    def recompute(self, folder: Path) -> Json:
        from tarebench.analysis import summarize

        return summarize(Run(folder)).to_dict()

    def recompute_under(self, folder: Path, rules: int) -> Json:
        from tarebench.analysis import summarize

        return summarize(Run(folder), rules=rules).to_dict()


def _apart_as_begun(config: Config) -> Config:
    """A run that began before its experiment was coupled goes on apart, unless the command says otherwise."""
    if not config.coupled or Invocation.of(config).value("coupled"):
        return config
    was = to_resume(Run(config.folder), Manifest)
    if not was or was.experiment.coupled:
        return config
    log.info("Keeping coupled=false, as the run has it.")
    return config.model_copy(update={"coupled": False})


def _shortfall(stop: Stop | None, graded_blocks: int) -> str | None:
    if stop:
        return stop.detail or str(stop.ending)
    return None if graded_blocks else "no block was graded in every arm"
