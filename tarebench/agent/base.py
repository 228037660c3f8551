"""The base class of agents, and the assignment that an agent is given."""

import secrets
import shlex
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tarebench.agent import extensions
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm, Effort
from tarebench.core.kinds import Kind
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model
from tarebench.core.records import MAIN_THREAD, Spawn
from tarebench.interventions import Intervention, SpawnIntervention, SpawnRequest
from tarebench.interventions.programs import Instructions, SandboxFiles, Wrapper
from tarebench.sandbox import Sandbox
from tarebench.traces import TraceWriter
from tarebench.wire import DEFAULT_WIRE, Wire

_WRAPPER_SECONDS = 30


class ToolCrash(Exception):
    """A third-party tool failed."""


def rewrite(wrapper: Wrapper, sandbox: Sandbox, command: str) -> str:
    """The command that `wrapper` would run in place of `command`."""
    # Neither its complaints, nor what the task's prelude prints before the NUL, belong to the command.
    script = f'printf "\\0"; ({wrapper.line()} {shlex.quote(command)}\n) 2>"$TAREBENCH_STATE/complaints"'
    result = sandbox.run(script, timeout=_WRAPPER_SECONDS, cap=100_000 + 8 * len(command))
    if result.status in wrapper.rewrites and not result.cut:
        answer = result.text.partition("\0")[2]
        return answer if answer.strip() not in ("", command.strip()) else command
    if result.status in wrapper.declines:
        return command
    how = "gave no answer" if result.status is None else f"ended with status {result.status}"
    raise ToolCrash(f"the wrapper {how}: {complaints(sandbox)}")


def complaints(sandbox: Sandbox) -> str:
    """The end of what the latest wrapper wrote to its standard error."""
    return (
        sandbox.run('printf "\\0"; tail -c 2000 "$TAREBENCH_STATE/complaints"')
        .text.partition("\0")[2]
        .strip()
    )


@dataclass(frozen=True)
class Assignment:
    """What an agent is given for one attempt. It holds neither the task's answers nor the arm's name."""

    prompt: str
    test_command: str | None
    model: str
    effort: Effort | None
    plan_model: str | None
    sandbox: Sandbox
    socket: Path
    """The gateway's, or one that leads there through the arm's proxies."""
    token: str
    key: str
    """The same for this trial in every run with the seed."""
    seconds_left: Callable[[], float]
    catalog: Catalog
    interventions: Sequence[Intervention]
    thread: str = MAIN_THREAD
    transcript: list[Json] = field(default_factory=list)
    spawns: list[Spawn] = field(default_factory=list)
    """The agent appends to these two as it goes, so that a crash loses neither."""
    claims: dict[str, float] = field(default_factory=dict)
    """See `Outcome.claims`."""
    sockets: Path | None = None
    """For a command agent: a private folder on this machine, for the socket that its calls reach."""
    over: Callable[[], bool] = lambda: False
    """Whether the trial has ended, with no call in flight."""
    tool_crashed: Callable[[str], object] = lambda detail: None
    """Ends the trial."""
    trace: TraceWriter | None = None
    """The recorder of the attempt's calls, unless traces are turned off."""
    wire: Callable[[str], Wire] = lambda model: DEFAULT_WIRE
    """The format in which the provider serves a model."""

    @property
    def instructions(self) -> str:
        return "\n\n".join(item.text for item in self.interventions if isinstance(item, Instructions))

    def wrap(self, command: str) -> str:
        """A shell command as the arm's wrappers would have it."""
        for wrapper in (item for item in self.interventions if isinstance(item, Wrapper)):
            try:
                before, command = command, rewrite(wrapper, self.sandbox, command)
            except ToolCrash as crash:
                self.tool_crashed(str(crash))
                break
            if command != before:
                wrapper.acted(secrets.token_hex(8))
        return command

    def spawn(self, thread: str, prompt: str, model: str, effort: str | None, *, pinned: bool) -> Spawn:
        """Record that a subagent starts, and let the arm's routers choose its model."""
        model = self.catalog.resolve(model)
        spawn = Spawn(
            thread=thread, requested_model=model, chosen_model=model, requested_effort=effort, effort=effort
        )
        request = SpawnRequest(prompt=prompt, pinned=pinned, key=f"{self.key}/{len(self.spawns)}")
        for router in self.interventions:
            if isinstance(router, SpawnIntervention):
                spawn = router.route(request, spawn, self.catalog)
        self.spawns.append(spawn)
        return spawn


class Agent(Kind):
    """A coding agent, which works on one assignment."""

    @abstractmethod
    def work(self, job: Assignment) -> Ending:
        """Work in the sandbox until done. An exception is a crash, unless the gateway ended the trial."""

    def models(self) -> set[str]:
        """Models that it may call, beyond its arm's."""
        return set()

    def unlimited_call(self, model: Model, prompt_bytes: int) -> float:
        """The worst case of one call, in dollars, if it sets no limit on a reply. Otherwise 0."""
        return 0

    def takes(self) -> set[str]:
        """Which it honours of `plan_model`, `router`, `env`, `settings` and the kinds with files."""
        return {"plan_model", "router"}

    def check_arm(self, arm: Arm, interventions: Sequence[Intervention], catalog: Catalog) -> None:
        """Raise an InputError if it would ignore a part of the arm, which would then equal the control."""
        needs = {item.needs for item in interventions if isinstance(item, SandboxFiles)}
        needs |= extensions.needs(interventions)
        needs |= {"router" for item in interventions if isinstance(item, SpawnIntervention)}
        needs |= {"plan_model"} if arm.plan_model else set()
        if missing := sorted(needs - self.takes()):
            raise InputError(f"The {self.kind} agent takes no {missing[0]}. Use agent=claude_code.")
