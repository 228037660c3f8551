"""One attempt at one trial: the agent works, its change is taken out, and the change is graded."""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from tarebench.agent import AGENTS, Agent, Assignment
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.experiment import Trial
from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD, Manifest, Outcome
from tarebench.core.task import Task
from tarebench.gateway import Gateway, Session
from tarebench.grading import Grader
from tarebench.interventions import INTERVENTIONS
from tarebench.sandbox import Sandboxes, changes
from tarebench.store import Run

_REWORK_NOTE = "\nAn earlier attempt did not finish this. What it changed is still in the repository.\n"


@dataclass(frozen=True)
class Job:
    trial: Trial
    attempt: int
    task: Task
    image: str | None = None
    """The image that this task's earlier trials ran in."""


class Worker:
    def __init__(self, run: Run, gateway: Gateway, sandboxes: Sandboxes, grader: Grader) -> None:
        self._run = run
        self._manifest: Manifest = run.manifest
        self._gateway = gateway
        self._sandboxes = sandboxes
        self._grader = grader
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
            # Work that was paid for and saved is graded again, never done again.
            outcome = self._run.ungraded(job.trial) or self._work(job, outcome)
            update = self._grade(job.task, outcome)
        except Fault as fault:
            update = {"ending": fault.ending, "detail": fault.detail[:2000]}
        except OSError as error:
            update = {"ending": Ending.INTERRUPTED, "detail": f"this machine failed: {error}"}
        except InputError as error:
            update = {"ending": Ending.INTERRUPTED, "detail": str(error)[:2000]}
        if self._interrupted and update["ending"].is_fault:
            update = {"ending": Ending.INTERRUPTED}
        return outcome.model_copy(update={**update, "seconds": round(time.monotonic() - began, 3)})

    def _work(self, job: Job, outcome: Outcome) -> Outcome:
        experiment, trial, task = self._manifest.experiment, job.trial, job.task
        arm = experiment.arms[trial.arm]
        agent = AGENTS.build(arm.agent)
        interventions = [INTERVENTIONS.build(spec) for spec in arm.interventions]
        with self._sandboxes.open(task) as sandbox:
            if job.image and sandbox.image != job.image:
                raise InputError(
                    f"the image of {task.id} has changed since its earlier trials. Restore {job.image}, "
                    "or start a new run with out=DIR"
                )
            changes.begin(sandbox)
            session = Session(trial, job.attempt, experiment.key(trial), experiment.limits, interventions)
            assignment = Assignment(
                prompt=task.prompt,
                test_command=task.test_command,
                model=arm.model,
                effort=arm.effort,
                plan_model=arm.plan_model,
                sandbox=sandbox,
                socket=self._gateway.socket,
                token=session.token,
                key=experiment.key(trial),
                seconds_left=session.seconds_left,
                catalog=self._manifest.prices,
                interventions=interventions,
            )
            try:
                ending, detail = self._let_work(agent, assignment, session)
                reworked = bool(arm.rework) and not session.ending and _looks_unfinished(assignment, ending)
                if arm.rework and reworked:
                    again = replace(
                        assignment,
                        prompt=task.prompt + _REWORK_NOTE,
                        model=arm.rework.model,
                        effort=arm.rework.effort or arm.effort,
                        plan_model=None,
                        thread=f"{MAIN_THREAD}:rework",
                    )
                    ending, detail = self._let_work(agent, again, session)
            finally:
                transcript = {"schema": 1, "threads": assignment.transcript}
                self._run.write(
                    Run.artifact("transcripts", trial, job.attempt, "json"), json.dumps(transcript).encode()
                )
            patch = changes.take(sandbox)
        if patch is None and ending == Ending.FINISHED:
            ending, detail = Ending.PATCH_FAILED, "the change is over 8 MiB, or could not be read"
        actions: Counter[str] = Counter()
        for intervention in interventions:
            actions[intervention.kind] += intervention.actions
        update = {"ending": ending, "detail": detail[:2000], "actions": dict(actions), "reworked": reworked}
        outcome = outcome.model_copy(
            update=update | {"spawns": tuple(assignment.spawns), "image": sandbox.image}
        )
        self._run.keep_ungraded(outcome, patch or b"")
        return outcome

    def _let_work(self, agent: Agent, assignment: Assignment, session: Session) -> tuple[Ending, str]:
        """What the gateway saw overrules the agent, which cannot tell an outage from a bug of its own."""
        if self._interrupted:
            raise Fault(Ending.INTERRUPTED, "")
        with self._gateway.open(session):
            ending, detail = _guarded(lambda: agent.work(assignment))
        if session.ending:
            ending, detail = session.ending, session.detail
        elif session.broken:
            ending, detail = Ending.PROVIDER_OUTAGE, "the provider's stream broke off"
        elif (
            ending == Ending.AGENT_CRASH
            and not session.steps
            and not any(i.actions for i in assignment.interventions)
        ):
            # Nothing was tried yet, so this is the set-up's fault. Scored, it would look like a saving.
            ending = Ending.PROVIDER_REJECTED
            detail = f"the agent failed before its first answer: {session.rejection or detail}"
        if ending.is_fault or self._interrupted:
            raise Fault(ending if ending.is_fault else Ending.INTERRUPTED, detail)
        return ending, detail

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


def _guarded(work: Callable[[], Ending]) -> tuple[Ending, str]:
    try:
        return work(), ""
    except Fault:
        raise
    except Exception as error:
        return Ending.AGENT_CRASH, repr(error)


def _looks_unfinished(job: Assignment, ending: Ending) -> bool:
    """Judged only by what the agent itself can see, never by the hidden tests."""
    if ending != Ending.FINISHED or not changes.take(job.sandbox):
        return True
    timeout = max(job.seconds_left(), 1)
    return (
        job.test_command is not None
        and job.sandbox.run(job.test_command, timeout=min(timeout, 300)).status != 0
    )
