"""One attempt at one trial: the agent works, its change is taken out, and the change is graded."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.records import Coupling, Outcome
from tarebench.core.task import Task
from tarebench.gateway import Gateway
from tarebench.grading import Grader
from tarebench.providers.base import REFERENCE_FILE
from tarebench.runner.agent_run import AgentRun
from tarebench.runner.coupling import Follow, Lead, Role, StateDiffersError, as_control, to_follow
from tarebench.runner.environment import TrialEnvironment
from tarebench.sandbox import Sandboxes
from tarebench.setup.coupling import followers
from tarebench.store import Run
from tarebench.traces import TraceWriter


@dataclass(frozen=True)
class Job:
    """One attempt to be made at a trial."""

    trial: Trial
    attempt: int
    task: Task
    image: str | None = None
    """The image that this task's earlier trials ran in."""
    control: Outcome | None = None
    """In a coupled run: the graded trial of this block's control, if there is one."""

    def check_image(self, found: str | None) -> None:
        if self.image and found != self.image:
            raise InputError(
                f"the image of {self.task.id} has changed since its earlier trials. Restore {self.image}, "
                "or start a new run with out=DIR"
            )


class Worker:
    """The runner of attempts, any number at once."""

    def __init__(
        self, run: Run, gateway: Gateway, sandboxes: Sandboxes, grader: Grader, traces: bool
    ) -> None:
        self._run = run
        self._gateway = gateway
        self._sandboxes = sandboxes
        self._grader = grader
        self._traces = traces
        self._interrupted = False

    def interrupt(self) -> None:
        self._interrupted = True
        self._gateway.interrupt()
        self._sandboxes.close()
        self._grader.close()

    def attempt(self, job: Job) -> Outcome:
        """Whatever goes wrong, the answer is an Outcome."""
        began = time.monotonic()
        outcome = Outcome(
            trial=job.trial,
            attempt=job.attempt,
            ending=Ending.FINISHED,
            started_at=datetime.now(UTC),
            seconds=0,
        )
        try:
            # A patch that was paid for and saved is graded again, never made again.
            outcome = self._run.ungraded(job.trial) or self._work(job, outcome)
            if job.control and outcome.coupling and outcome.coupling.status == "shared":
                return outcome.model_copy(update=as_control(self._run, outcome, job.control))
            update = self._grade(job.task, outcome)
        except Fault as fault:
            update = {"ending": fault.ending, "detail": fault.detail[:2000]}
        except OSError as error:
            update = {"ending": Ending.INTERRUPTED, "detail": f"this machine failed: {error}"}
        except InputError as error:
            update = {"ending": Ending.INTERRUPTED, "detail": str(error)[:2000]}
        if self._interrupted and update["ending"].is_fault:
            update = {"ending": Ending.INTERRUPTED}
        if update["ending"].is_fault:
            update["coupling"] = None
        seconds = max(0, outcome.seconds + time.monotonic() - began)
        return outcome.model_copy(update={**update, "seconds": round(seconds, 3)})

    def _work(self, job: Job, outcome: Outcome) -> Outcome:
        experiment = self._run.manifest.experiment
        append_trace = partial(self._run.append_trace, job.trial, job.attempt)
        if not experiment.coupled:
            return self._run_agent(job, outcome, Role(append_trace))
        if job.trial.arm == experiment.analysis.control:
            role = Lead if followers(self._run.manifest) else Role
            return self._run_agent(job, outcome, role(append_trace))
        found = to_follow(self._run, job.trial.arm, job.control)
        if not isinstance(found, str):
            assert job.control
            began = time.monotonic()
            try:
                return self._run_agent(job, outcome, Follow(append_trace, self._gateway, job.control, found))
            except StateDiffersError:
                found = "state_differs"
                outcome = outcome.model_copy(update={"seconds": began - time.monotonic()})
        apart = outcome.model_copy(update={"coupling": Coupling(status="apart", reason=found)})
        return self._run_agent(job, apart, Role(append_trace))

    def _run_agent(self, job: Job, outcome: Outcome, role: Role) -> Outcome:
        """The outcome's `seconds` are those to add to the time that passes here."""
        manifest, trial, attempt = self._run.manifest, job.trial, job.attempt
        environment = TrialEnvironment(manifest.experiment.arms[trial.arm], self._sandboxes)
        with environment.open(job.task) as sandbox:
            job.check_image(sandbox.image)
            self._grader.begin(job.task, sandbox)
            if script := self._gateway.provider.reference_file(job.task):
                sandbox.must(f"cat >{REFERENCE_FILE}", stdin=script.encode(errors="replace"))
            trace = TraceWriter(role.append_trace) if self._traces else None
            agent_run = AgentRun(
                manifest, trial, attempt, job.task, environment, sandbox, self._gateway, trace=trace
            )
            try:
                fields, patch = role.do(
                    agent_run, partial(self._grader.take, job.task, sandbox, self._sandboxes)
                )
                sandbox.check_disk()
            finally:
                transcript = json.dumps({"schema": 1, "threads": agent_run.assignment.transcript})
                self._run.write(Run.artifact("transcripts", trial, attempt, "json"), transcript.encode())
        outcome = outcome.model_copy(update=fields | {"seconds": outcome.seconds + role.skipped_s})
        if job.control and outcome.coupling and outcome.coupling.status == "shared":
            with suppress(FileNotFoundError):
                patch = self._run.patch(job.control)
        self._run.keep_ungraded(outcome, patch)
        return outcome

    def _grade(self, task: Task, outcome: Outcome) -> Json:
        finished = outcome.ending == Ending.FINISHED
        if not (patch := self._run.patch(outcome)):
            return {"solved": False, "ending": Ending.EMPTY_PATCH if finished else outcome.ending}
        if self._interrupted:
            raise Fault(Ending.INTERRUPTED, "")
        try:
            grade = self._grader.grade(task, patch, self._sandboxes)
        except (Fault, InputError):
            raise
        except Exception as error:
            raise Fault(Ending.GRADER_FAULT, f"the grader raised {error!r}") from None
        self._run.write(
            Run.artifact("grades", outcome.trial, outcome.attempt, "log"), grade.log.encode(errors="replace")
        )
        return {
            "solved": grade.solved,
            "flags": grade.flags,
            "ending": grade.ending if finished else outcome.ending,
        }
