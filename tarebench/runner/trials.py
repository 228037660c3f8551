"""A benchmark's trials as the scheduler's jobs, run look by look."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack

from tarebench.core.endings import Ending
from tarebench.core.experiment import Trial
from tarebench.core.records import Outcome
from tarebench.core.task import Task
from tarebench.core.text import dollars
from tarebench.runner import signals
from tarebench.runner.canary import canary
from tarebench.runner.engine import Engine, LocalEngine, RunContext
from tarebench.runner.progress import Progress
from tarebench.runner.scheduler import Jobs, Scheduler, Stop
from tarebench.runner.worker import Job
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.setup.coupling import followers
from tarebench.store import Run
from tarebench.store.copying import only_copies
from tarebench.store.invocation import Invocation

log = logging.getLogger(__name__)


class TrialJobs(Jobs):
    """A batch is a block: every arm on one task, once."""

    unit = "trial"

    def __init__(self, run: Run, tasks: list[Task]) -> None:
        self._run, self._tasks = run, {task.id: task for task in tasks}
        self._limit = run.manifest.experiment.limits.cost_usd
        self._experiment = run.manifest.experiment
        self._graded = {each.trial: each for each in run.outcomes if not each.ending.is_fault}
        self._images = {trial.task: each.image for trial, each in self._graded.items()}
        self._followers = followers(run.manifest)
        self.batches = run.manifest.experiment.blocks(list(self._tasks))

    def job(self, trial: Trial, attempt: int) -> Job:
        control = self._graded.get(first) if (first := self.waits_for(trial)) else None
        return Job(trial, attempt, self._tasks[trial.task], self._images.get(trial.task), control)

    def waits_for(self, job: Trial) -> Trial | None:
        control = self._experiment.analysis.control
        return job.model_copy(update={"arm": control}) if job.arm in self._followers else None

    def outcomes(self) -> Iterable[Outcome]:
        return self._run.outcomes

    def record(self, outcome: Outcome) -> None:
        self._run.record(outcome)
        if not outcome.ending.is_fault:
            self._graded[outcome.trial] = outcome
            self._images[outcome.trial.task] = outcome.image

    def reserve(self, jobs: list[Trial], largest_call: float) -> float:
        return self._limit * len(jobs) + largest_call

    def describe(self, batch: list[Trial], largest_call: float) -> str:
        call = f", with one call's worst case of {dollars(largest_call)}," if largest_call else ""
        return f"the next block ({len(batch)} trials with limits.cost_usd={self._limit:g}){call}"


def run_trials(setup: BenchmarkSetup, run: Run, engine: Engine) -> Stop | None:
    """Run what the folder lacks, and keep what a later report needs to say what to do next."""
    trials, suite_tasks = TrialJobs(run, setup.tasks), setup.suite_tasks()
    scheduler = Scheduler(trials, run, setup.config)
    stop = _drive(setup, run, engine, trials, scheduler)
    if invocation := Invocation.read(run.path):
        stopped = {"ending": stop.ending, "detail": stop.detail} if stop else {}
        invocation.save(suite_tasks=suite_tasks, largest_call_usd=scheduler.ledger.largest, **stopped)
    return stop


def _drive(
    setup: BenchmarkSetup, run: Run, engine: Engine, trials: TrialJobs, scheduler: Scheduler
) -> Stop | None:
    config, tasks, sandboxes, manifest = setup.config, setup.tasks, setup.sandboxes, run.manifest
    experiment, blocks = manifest.experiment, trials.batches
    due = blocks[: _last_block(run) if scheduler.graded else None]
    if not (left := {block[0].task: block[0] for block in due if scheduler.pending(block)}):
        sandboxes.start(manifest.run_id, [])  # Sweeps away what a killed run left.
        return None
    with setup.provider.serving(experiment, tasks, manifest.prices) as provider, ExitStack() as later:
        context = RunContext(run, scheduler.ledger, provider, sandboxes, setup.grader, config)
        sandboxes.start(manifest.run_id, tasks)
        if isinstance(engine, LocalEngine):  # The workers of a cluster have images of their own.
            for job in (trials.job(trial, 0) for trial in left.values()):
                if job.image and (found := sandboxes.present_image(job.task)):
                    job.check_image(found)
        setup.grader.start(sandboxes)
        try:
            with engine.start(context) as submit:
                if reason := canary(context, tasks[0]):
                    return Stop(Ending.TOOL_CRASH, reason)
                size = f"{len(tasks)} tasks × {len(experiment.arms)} arms × {experiment.repeats}"
                verb = "Resuming" if scheduler.graded and not only_copies(run) else "Running"
                log.info(
                    "%s %s: %s in %s sandboxes, writing to %s",
                    verb,
                    config.name,
                    size,
                    sandboxes.kind,
                    run.path,
                )
                # These two outlast the engine, whose last trials are still to be recorded.
                later.enter_context(signals.stopping(scheduler.interrupt))
                progress = later.enter_context(Progress(scheduler, simulated=not provider.paid))
                for count in experiment.analysis.stages(len(blocks)):
                    scheduler.drive(
                        blocks[:count], lambda *attempt: submit(trials.job(*attempt)), progress.tick
                    )
                    if scheduler.stop or (count < len(blocks) and (_last_block(run) or len(blocks)) <= count):
                        break
        finally:
            scheduler.finish()
    return scheduler.stop


def _last_block(run: Run) -> int | None:
    """How many blocks the run has, if a look has ended it."""
    if not run.manifest.experiment.analysis.looks:
        return None
    from tarebench.analysis import summarize

    return next((look.blocks for look in summarize(run).looks if look.stopped), None)
