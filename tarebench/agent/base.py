"""What an agent is given, and what it gives back."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tarebench.core.endings import Ending
from tarebench.core.experiment import Effort
from tarebench.core.kinds import Kind
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD, Spawn
from tarebench.interventions import Intervention, SpawnIntervention, SpawnRequest
from tarebench.sandbox import Sandbox


@dataclass(frozen=True)
class Assignment:
    """It holds neither the task's answers nor the arm's name."""

    prompt: str
    test_command: str | None
    model: str
    effort: Effort | None
    plan_model: str | None
    sandbox: Sandbox
    socket: Path
    """The gateway's."""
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
    @abstractmethod
    def work(self, job: Assignment) -> Ending:
        """Work in the sandbox until done. An exception is a crash, unless the gateway ended the trial."""

    def models(self) -> set[str]:
        """Models that it may call, beyond its arm's."""
        return set()
