"""The paid part of a trial: the agent's run, and how it ended."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from tarebench.agent import Assignment
from tarebench.core.clock import monotonic, paused
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.experiment import Limits, Trial
from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD, Manifest
from tarebench.core.task import Task
from tarebench.gateway import Gateway, Session
from tarebench.gateway.trial_policy import TrialPolicy
from tarebench.interventions.extensions import Extension
from tarebench.runner.environment import TrialEnvironment
from tarebench.sandbox import Sandbox
from tarebench.traces import TraceWriter

_REWORK_NOTE = "\nAn earlier attempt did not finish this. What it changed is still in the repository.\n"
_VISIBLE_TESTS_SECONDS = 300
# A pause of this process that is long enough for a client in a container to time out.
_LONG_PAUSE_SECONDS = 5


class AgentRun:
    """An arm's agent on one task, with its session at the gateway."""

    def __init__(
        self,
        manifest: Manifest,
        trial: Trial,
        attempt: int,
        task: Task,
        environment: TrialEnvironment,
        sandbox: Sandbox,
        gateway: Gateway,
        limits: Limits | None = None,
        trace: TraceWriter | None = None,
    ) -> None:
        experiment = self._experiment = manifest.experiment
        arm, interventions = environment.arm, environment.interventions
        self._environment = environment
        self._gateway = gateway
        self.policy: Callable[..., TrialPolicy] = TrialPolicy
        self.session = Session(
            trial, attempt, experiment.key(trial), limits or experiment.limits, interventions, trace=trace
        )
        self.assignment = Assignment(
            prompt=task.prompt,
            test_command=task.test_command,
            model=arm.model,
            effort=arm.effort,
            plan_model=arm.plan_model,
            sandbox=sandbox,
            socket=gateway.socket,
            token=self.session.token,
            key=experiment.key(trial),
            seconds_left=self.session.seconds_left,
            catalog=manifest.prices,
            interventions=interventions,
            sockets=environment.sockets,
            over=self._over,
            tool_crashed=lambda detail: self.session.stop(Ending.TOOL_CRASH, detail),
            trace=trace,
            wire=lambda model: gateway.provider.wire(model, manifest.prices),
        )
        self.session.changed = self._changed

    def do(self, take: Callable[[], bytes | None]) -> tuple[Json, bytes]:
        """The fields of the Outcome, and the patch. Raises Fault on a failure that is not the arm's."""
        job, rework = self.assignment, self._environment.arm.rework
        ending, detail = self.once(job)
        patch = take()
        fields: Json = {}
        if rework or self._experiment.analysis.tiers:
            fields["looked_unfinished"] = ending != Ending.FINISHED or not patch or not self._tests_pass()
        if rework and fields["looked_unfinished"] and not self.session.ending:
            fields["reworked"] = True
            again = replace(
                job, prompt=job.prompt + _REWORK_NOTE, plan_model=None, thread=f"{MAIN_THREAD}:rework"
            )
            ending, detail = self.once(replace(again, model=rework.model, effort=rework.effort or job.effort))
            patch = take()
        if patch is None and ending == Ending.FINISHED:
            ending, detail = Ending.PATCH_FAILED, "the change is too large, or could not be read"
        return {**fields, **self._observed(), "ending": ending, "detail": detail[:2000]}, patch or b""

    def once(self, job: Assignment) -> tuple[Ending, str]:
        """What the gateway saw overrules the agent, which cannot tell an outage from a bug of its own."""
        session = self.session
        began = monotonic()
        with self._gateway.open(session, self.policy), self._environment.through_proxies(job) as routed:
            session.extend_deadline(monotonic() - began)
            ending, detail = _guarded(lambda: self._environment.agent.work(routed))
            # An agent may give up and still exit well. What a proxy drops as it is shut down does not count.
            gave_up = session.abandoned
        if session.ending:
            ending, detail = session.ending, session.detail
        elif session.broken:
            ending, detail = Ending.PROVIDER_OUTAGE, "the provider's stream broke off"
        elif ending == Ending.AGENT_CRASH and paused() - session.paused_before_answer > _LONG_PAUSE_SECONDS:
            ending, detail = Ending.ENGINE_FAULT, f"the agent failed while the run was paused: {detail}"
        elif gave_up or (session.abandoned and ending == Ending.AGENT_CRASH):
            ending, detail = Ending.PROVIDER_OUTAGE, "the agent or its proxy gave up waiting for the provider"
        elif ending == Ending.AGENT_CRASH and not session.steps and not self._changed():
            # Nothing was tried yet, so this is the set-up's fault. Scored, it would look like a saving.
            ending = Ending.PROVIDER_REJECTED
            detail = f"the agent failed before its first answer: {session.rejection or detail}"
        if ending.is_fault:
            raise Fault(ending, detail)
        return ending, detail

    def _changed(self) -> bool:
        job = self.assignment
        return any(item.actions for item in job.interventions) or any(spawn.rewritten for spawn in job.spawns)

    def _over(self) -> bool:
        session = self.session
        # A call in flight may be waiting for the provider, and that time will be given back.
        if session.requests:
            return False
        if session.seconds_left() <= 0:
            session.stop(Ending.TIME_LIMIT)
        return session.ending is not None

    def _tests_pass(self) -> bool:
        """The visible tests, which the agent could have run itself. Never the hidden ones."""
        command = self.assignment.test_command
        return not command or self.assignment.sandbox.run(command, timeout=_VISIBLE_TESTS_SECONDS).status == 0

    def _observed(self) -> Json:
        job = self.assignment
        served = {thread: job.catalog.find(name or "") for thread, name in self.session.served.items()}
        spawns = tuple(
            spawn.model_copy(update={"served_model": served.get(spawn.thread)}) for spawn in job.spawns
        )
        actions: Counter[str] = Counter()
        for intervention in job.interventions:
            intervention.review(spawns)
            actions[intervention.kind] += intervention.actions
        if job.plan_model:
            # An agent may be told to plan on a model and never call it. The report then says so.
            actions["plan_model"] = int(job.plan_model in map(job.catalog.find, self.session.parent_models))
        uses = {
            item.label: item.actions
            for item in job.interventions
            if isinstance(item, Extension) and item.loaded
        }
        seen = {"claims": job.claims, "spawns": spawns, "actions": dict(actions), "uses": uses}
        return seen | {"image": job.sandbox.image}


def _guarded(run_agent: Callable[[], Ending]) -> tuple[Ending, str]:
    try:
        return run_agent(), ""
    except Fault:
        raise
    except Exception as error:
        return Ending.AGENT_CRASH, repr(error)
