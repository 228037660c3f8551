"""Running a benchmark's trials, look by look."""

import logging
from contextlib import ExitStack

from tarebench.core.endings import Ending
from tarebench.core.task import Task
from tarebench.runner import signals
from tarebench.runner.canary import canary
from tarebench.runner.engine import Engine, Workplace
from tarebench.runner.progress import Progress
from tarebench.runner.scheduler import Scheduler, Stop
from tarebench.runner.setup import Setup
from tarebench.sandbox import Sandboxes
from tarebench.store import Run

log = logging.getLogger(__name__)


def run_trials(
    setup: Setup, run: Run, tasks: list[Task], sandboxes: Sandboxes, engine: Engine
) -> Stop | None:
    config, manifest = setup.config, run.manifest
    experiment = manifest.experiment
    blocks = experiment.blocks([task.id for task in tasks])
    driver = Scheduler(
        run,
        tasks,
        config.budget_usd,
        config.workers,
        pause_s=config.retry_pause_s,
        retry_dropped=config.retry_dropped,
    )
    if not any(map(driver.pending, blocks[: _last_block(run) if driver.graded else None])):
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
                    if driver.stop or (count < len(blocks) and (_last_block(run) or len(blocks)) <= count):
                        break
        finally:
            driver.finish()
    return driver.stop


def _last_block(run: Run) -> int | None:
    """How many blocks the run has, if a look has ended it."""
    if not run.manifest.experiment.analysis.looks:
        return None
    from tarebench.analysis import summarize

    return next((look.blocks for look in summarize(run).looks if look.stopped), None)
