"""The canary: a check before the first trial that each third-party agent and tool reaches the meter."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tarebench.agent.base import ToolCrash, complaints, rewrite
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.experiment import Arm, Limits, Trial
from tarebench.core.models import digest
from tarebench.core.records import PinnedImages
from tarebench.core.task import Task
from tarebench.gateway import Gateway
from tarebench.interventions.extensions import Loadable
from tarebench.interventions.programs import Hook, Instructions, Proxy, SandboxFiles, Wrapper
from tarebench.runner.agent_run import AgentRun
from tarebench.runner.engine import RunContext
from tarebench.runner.environment import TrialEnvironment
from tarebench.sandbox import Sandbox
from tarebench.store.rows import read

log = logging.getLogger(__name__)

CANARY = "(canary)"
"""In a canary's calls, this stands for the arm, and the arm's name for the task. No arm can be called so."""
_PROMPT = "Reply with the word OK. Use no tools."
_LIMITS = Limits(steps=1, seconds=300)
_THIRD_PARTY = (Proxy, SandboxFiles, Instructions, Loadable)
# A script that cannot load exits with 0, 1 or 2, which the protocols read as "no change" or as "block".
_DID_NOT_LOAD = re.compile(
    r"(?:ModuleNotFound|Import|Syntax|Indentation)Error\b|can't open file|Cannot find module"
    r"|[Ss]yntax error(?: near|:)|: command not found|: \d+: \S+: not found"
)


def canary(context: RunContext, task: Task | None = None) -> str | None:
    """Why the run must not start, or None. It works in the image of `task`, or else in the default one.

    What is free is checked for every arm before one request is sent for any.
    """
    manifest = context.run.manifest
    task = task or Task(id=CANARY, prompt="", digest="")
    task = task.model_copy(update={"prompt": _PROMPT, "test_command": None})
    arms = _third_party(context)
    trials = 1 if context.run.outcomes.path.exists() else len(manifest.experiment.arms)
    if not arms:
        return None
    try:
        _pin(context, arms, task)
        if not context.ledger.covers(trials * manifest.experiment.limits.cost_usd):
            return None  # The scheduler will start no trial, and say why.
        with Gateway(context.provider, manifest.prices, context.ledger) as gateway:
            for step in (_start_tools, _send):
                for name, arm in arms.items():
                    with _blaming(name):
                        environment = TrialEnvironment(arm, context.sandboxes)
                        with environment.open(task) as sandbox:
                            trial = Trial(task=name, arm=CANARY, repeat=0)
                            step(
                                environment,
                                AgentRun(manifest, trial, 0, task, environment, sandbox, gateway, _LIMITS),
                            )
    except Fault as fault:
        return fault.detail
    return None


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (Fault, ToolCrash) as error:
        raise Fault(Ending.TOOL_CRASH, f"the canary of the arm {name} failed, as {error}") from None
    except InputError as error:
        raise InputError(f"arms.{name}: {error}") from None


def _third_party(context: RunContext) -> dict[str, Arm]:
    """One arm for each pairing of an agent with third-party tools. Raises if an arm cannot run here."""
    manifest = context.run.manifest
    found: dict[str, tuple[str, Arm]] = {}
    for name, arm in manifest.experiment.arms.items():
        with _blaming(name):
            environment = TrialEnvironment(arm, context.sandboxes)
            environment.agent.check_arm(arm, environment.interventions, manifest.prices)
            if environment.needs_containers and not context.sandboxes.isolates:
                raise InputError("A command agent or a proxy runs only in a container. Use sandbox=docker.")
        tools = [
            item.model_dump(mode="json")
            for item in environment.interventions
            if isinstance(item, _THIRD_PARTY)
        ]
        if tools or environment.needs_containers:
            found.setdefault(digest([arm.agent, tools]), (name, arm))
    return dict(found.values())


def _pin(context: RunContext, arms: dict[str, Arm], task: Task) -> None:
    """Build what is missing. Once a trial has run, each arm keeps its images."""
    if not context.sandboxes.isolates:
        return
    images = {name: TrialEnvironment(arm, context.sandboxes).images(task) for name, arm in arms.items()}
    path = context.run.path / "images.json"
    if path.exists() and context.run.outcomes.path.exists():
        before = read(PinnedImages, path).images
        # The first release also listed the image of its relay.
        pinned = [name for name in images if name in before]  # With `reuse`, an arm may be new.
        if changed := [name for name in pinned if not set(images[name]) <= set(before[name])]:
            raise InputError(
                f"An image of the arm {changed[0]} has changed since its earlier trials. Restore those in "
                f"{path}, or start a new run with out=DIR."
            )
    context.run.write_json(path.name, PinnedImages(images=images).model_dump())


def _start_tools(environment: TrialEnvironment, run: AgentRun) -> None:
    with environment.through_proxies(run.assignment):
        pass
    for tool in environment.tools:
        if isinstance(tool, Wrapper):
            _try_wrapper(tool, run.assignment.sandbox)
        elif isinstance(tool, Hook):
            _try_hook(tool, run.assignment.sandbox)
    if run.session.extensions.waiting:
        _try_loading(run)


def _try_loading(run: AgentRun) -> None:
    """The agent starts with no step to spend, so the gateway checks its first request and sends nothing."""
    run.session.limits = _LIMITS.model_copy(update={"steps": 0})
    _, detail = run.once(run.assignment)
    if run.session.extensions.waiting:
        raise ToolCrash(detail or "the agent sent no request with tools")


def _try_wrapper(wrapper: Wrapper, sandbox: Sandbox) -> None:
    rewrite(wrapper, sandbox, "git status")
    said = complaints(sandbox)
    if _DID_NOT_LOAD.search(said) or "Traceback (most recent call last)" in said:
        raise ToolCrash(f"the wrapper did not run: {said[-500:]}")


def _try_hook(hook: Hook, sandbox: Sandbox) -> None:
    """Its event may never come in one request. The made-up one may puzzle it, so it need only start."""
    event = {"hook_event_name": hook.event, "tool_name": "Bash", "tool_input": {"command": "git status"}}
    result = sandbox.run(f"({hook.line()}\n) >/dev/null", stdin=json.dumps(event).encode())
    if result.status is None or result.status >= Hook.CANNOT_RUN or _DID_NOT_LOAD.search(result.text):
        raise ToolCrash(f"the hook did not run: {result.text[-500:].strip()}")


def _send(environment: TrialEnvironment, run: AgentRun) -> None:
    log.info("Sending the canary of %s.", run.session.trial.task)
    ending, detail = run.once(run.assignment)
    if ending in (Ending.TOOL_CRASH, Ending.AGENT_CRASH):
        raise ToolCrash(detail)
    if not run.session.steps:
        raise ToolCrash(
            "no request reached the meter. An agent must call $ANTHROPIC_BASE_URL or $OPENAI_BASE_URL, "
            "and a proxy $UPSTREAM"
        )
    if any(isinstance(item, Instructions) and not item.actions for item in environment.interventions):
        raise ToolCrash("the instructions were not in the agent's request")
