"""The rows that a run appends. Every figure is a function of these."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from tarebench.core.endings import Ending
from tarebench.core.experiment import Experiment, Trial
from tarebench.core.kinds import Spec
from tarebench.core.lock import Registration
from tarebench.core.models import Frozen, Stored
from tarebench.core.prices import Catalog, Count, Usage

MAIN_THREAD = "main"
WARM = "warm"
DELEGATING_TOOLS = {"delegate", "Agent", "Task"}


class Charge(Frozen):
    """One sampling pass. A call has several when the provider compacts, consults or falls back."""

    model: str
    usage: Usage
    factor: float = 1.0
    web_searches: Count = 0

    def dollars(self, catalog: Catalog, day: date) -> float:
        model = catalog.models[self.model]
        return (
            self.factor * sum(model.dollars(self.usage, day).values())
            + self.web_searches * model.web_search_usd
        )


class Call(Stored):
    """One attempt upstream. It is logged as `sent` before it leaves, and again as `ended`."""

    id: str
    state: Literal["sent", "ended"] = "sent"
    trial: Trial
    attempt: int
    """Which attempt at the trial this call belongs to."""
    thread: str = MAIN_THREAD
    """`main`, a phase of it such as `main:plan`, or a subagent's id."""
    purpose: str = "turn"
    """`turn` for the agent's own requests, `expand` for the gateway's re-queries, `warm` for `warming`."""
    request: int | None = None
    """Numbers the distinct requests of an attempt, so all tries of one share it. Older rows have none."""
    waited_s: float = 0.0
    """How long the provider, the budget or a paused machine held this thread up since its last answer."""
    prefix_kept: bool | None = None
    """After a wait: whether the prompt begins with the whole of the thread's last answered one."""
    started_at: datetime
    requested_model: str
    sent_model: str
    served_model: str | None = None
    effort: str | None = None
    status: int | None = None
    error: str | None = None
    """The type of error. Never the provider's message, which may quote the prompt."""
    latency_s: float | None = None
    stop_reason: str | None = None
    tools_called: tuple[str, ...] = ()
    simulated: bool = False
    charges: tuple[Charge, ...] = ()
    """What the provider reported. If `cost_usd` is None, this is only a part of the bill."""
    cost_usd: float | None = None
    """None when any of the usage is unknown."""
    known_usd: float = 0.0
    upper_usd: float
    """The most that the call can have cost. Equal to `cost_usd` when that is known."""
    stated_usd: float | None = None
    """What the upstream itself says that the call cost, where it says so."""
    shared: str | None = None
    """In a coupled arm: the id of the control's call that this row repeats. It is cost, and not spend."""
    discount_usd: float = 0.0
    """In a coupled arm: how much less was billed, because the call read what another arm had cached.

    `charges` and the costs are what it would have cost alone.
    """
    reused: str | None = None
    """The id of the earlier run that made this call. Here it is cost, and not spend."""
    priced_on: date | None = None
    """For a reused call: the day whose prices give its costs."""

    @property
    def price_day(self) -> date:
        return self.priced_on or self.started_at.date()

    @property
    def copied(self) -> bool:
        """Whether it repeats a call of another arm or run, and so is on no bill of this one."""
        return bool(self.shared or self.reused)

    @property
    def warming(self) -> bool:
        """Whether it only rebuilt the cache that a coupled arm would have had. It is spend, in no arm."""
        return self.purpose == WARM

    @property
    def spend_usd(self) -> float:
        """What the call is known to have added to the bill."""
        return 0.0 if self.copied else self.known_usd - self.discount_usd

    @property
    def spend_upper_usd(self) -> float:
        return 0.0 if self.copied else self.upper_usd - self.discount_usd

    @property
    def usage(self) -> Usage:
        return sum((charge.usage for charge in self.charges), Usage())

    @property
    def by_subagent(self) -> bool:
        return self.thread.partition(":")[0] != MAIN_THREAD

    @property
    def answered(self) -> bool:
        """Whether a whole reply came back, so that the agent's work rests on this call."""
        return self.state == "ended" and self.error is None


class Spawn(Frozen):
    """A subagent's start: the model that the agent asked for, the one chosen, and the one that answered."""

    thread: str
    requested_model: str
    chosen_model: str
    served_model: str | None = None
    """None if none of its calls was answered."""
    requested_effort: str | None = None
    effort: str | None = None
    reason: str = "no_router"

    @property
    def rewritten(self) -> bool:
        return (self.chosen_model, self.effort) != (self.requested_model, self.requested_effort)


ApartReason = Literal[
    "grader", "planted", "agent", "model", "intervention", "control_lost", "no_trace", "state_differs"
]
APART_REASONS: dict[ApartReason, str] = {
    "grader": "the grade depends on the whole container, whose state is not compared with the control's",
    "planted": "the simulator has an effect planted in it or in the control",
    "agent": "its agent or its rework differs from the control's",
    "model": "its model or effort differs from the control's",
    "intervention": "an intervention acts outside the gateway and the router",
    "control_lost": "the control's trial was not graded",
    "no_trace": "the control's trace is missing or incomplete",
    "state_differs": "the control's commands had another effect when they were run again",
}


class Coupling(Frozen):
    """What a trial of a coupled run has in common with its control."""

    status: Literal["shared", "forked", "apart"]
    """`shared`: it never forked, and has the control's calls, ending and grade."""
    shared_calls: int = Field(default=0, ge=0)
    """The answered calls that it took from the control. A fork is at the next one."""
    control_attempt: int | None = None
    """The control's attempt that it followed."""
    reason: ApartReason | None = None
    """Why it ran apart."""
    missing_paths: int = Field(default=0, ge=0)
    """The live replies that named a temporary path which only the control had."""


class Outcome(Stored):
    """How one attempt at a trial ended. It has no cost: that is always a sum over calls."""

    trial: Trial
    attempt: int
    ending: Ending
    solved: bool | None = None
    """None after a fault."""
    dropped: bool = False
    """The trial ran out of retries, so its block leaves every arm."""
    detail: str = ""
    """For a person to read. It may quote the agent or the machine, so it is never published."""
    actions: dict[str, int] = Field(default_factory=dict)
    """How often each kind of intervention acted."""
    uses: dict[str, int] = Field(default_factory=dict)
    """For each MCP server, plug-in and skill that was loaded, as `KIND:NAME`: the model's calls to it."""
    spawns: tuple[Spawn, ...] = ()
    claims: dict[str, float] = Field(default_factory=dict)
    """What the agent or a tool says of itself: `cost_usd`, `prompt_tokens`, `cache_read_tokens`,
    `output_tokens`, `tokens_saved`, `denied_calls`."""
    reworked: bool = False
    looked_unfinished: bool | None = None
    """Whether the agent gave up or left the visible tests failing. Recorded where a design compares tiers."""
    flags: tuple[str, ...] = ()
    """The grader's remarks, such as `touches_tests`."""
    image: str | None = None
    coupling: Coupling | None = None
    """None for the control, in a run that is not coupled, and after a fault."""
    reused: str | None = None
    """The id of the earlier run in which the agent worked."""
    started_at: datetime
    seconds: float


class TaskInfo(Frozen):
    id: str
    category: str = ""
    digest: str


class SuiteInfo(Frozen):
    name: str
    real: bool
    """Real tasks, as against a suite constructed for the purpose."""
    source: dict[str, str] = Field(default_factory=dict)
    grader: Spec
    tasks: tuple[TaskInfo, ...]


class PinnedImages(Stored):
    """The images that a run's agents and tools came from."""

    images: dict[str, list[str]]


class Reuse(Frozen):
    """What a run took from an earlier one."""

    run_id: str
    """Of the run that `reuse` named. It may have taken the trials from another."""
    max_age_days: float
    uses: dict[str, int]
    """For each arm that was taken: how many runs had used its trials, with this one and the first."""
    left_out: int = 0
    """Trials of those arms that were not taken, since this run lacks their task or repeat."""


class Manifest(Stored):
    """What a run is, written before its first call."""

    run_id: str
    created_at: datetime
    experiment: Experiment
    suite: SuiteInfo
    provider: Spec
    upstream: Literal["simulated", "unverified", "real"]
    """What the config says of the provider. A call marked `simulated` overrules it."""
    sandbox: Spec
    versions: dict[str, str]
    prices: Catalog
    routes: dict[str, str] = Field(default_factory=dict)
    """Where a design compares tiers: the arm to which the reference router would send each task."""
    registration: Registration | None = None
    """None for an exploratory run."""
    earlier_retries: tuple[int, ...] = ()
    """Each value that the experiment's `retries` had before a resume changed it, the oldest first."""
    reuse: Reuse | None = None
    rerun: str = ""
    """The command, with nothing private in it."""
