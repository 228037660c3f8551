"""What the viewer shows. Every model turns into JSON, and any text in one may be a model's or a user's."""

from typing import Literal

from pydantic import Field

from tarebench.core.models import Frozen
from tarebench.core.prices import Usage
from tarebench.wire.base import Part

Cause = Part | Literal["model", "wait", "unknown"]


class TrialLine(Frozen):
    """A trial's latest attempt, from the rows alone."""

    task: str
    arm: str
    repeat: int
    attempt: int
    solved: bool | None
    """None after a fault, and while it has not ended."""
    ending: str
    """How it ended, or `unfinished` if no end is recorded."""
    dollars: float
    """The known cost of this attempt."""
    unknown_calls: int
    """Calls whose cost is not wholly known. With any, `dollars` is a lower bound."""
    steps: int
    """Its calls, failed ones included."""
    earlier_dollars: float
    """The known cost of the trial's other attempts."""


class TaskLine(Frozen):
    task: str
    category: str
    trials: tuple[TrialLine, ...]
    """Those that have started, by arm and then by repeat."""
    disagree: bool
    """Whether the arms solved it at different rates, over the repeats that two arms have finished."""
    dollars: float
    """The sum over `trials`."""


class RunIndex(Frozen):
    """A run's list of tasks."""

    run_id: str
    experiment: str
    arms: tuple[str, ...]
    repeats: int
    simulated: bool
    tasks: tuple[TaskLine, ...]
    notes: tuple[str, ...]
    """Sentences that say what the folder lacks."""


class Command(Frozen):
    """A tool call that the model made, and its result."""

    id: str
    tool: str
    input: str
    """A shell's command line, or else the arguments as JSON."""
    output: str | None = None
    """As the agent sent it, before any change. None if no later request holds it."""
    changed_at: tuple[int, ...] = ()
    """The steps whose `changes` hold a change to this output."""


class DiffLine(Frozen):
    kind: Literal["same", "removed", "added", "skipped"]
    """`removed` was sent and not seen. `skipped` stands for lines that are left out, and says how many."""
    text: str


class Change(Frozen):
    """A difference between what the agent sent and what the model saw, at the step where it first appears."""

    part: Part
    kind: Literal["edited", "removed", "added"]
    label: str
    """What was changed, such as "the output of step 3 (bash)"."""
    command_id: str | None = None
    origin_step: int | None = None
    """For a tool's output: the id of its command, and the step that gave the command."""
    sent_chars: int
    seen_chars: int
    diff: tuple[DiffLine, ...]


class CacheBreak(Frozen):
    """A call that read much less from the prompt cache than its thread's last call had left there."""

    cause: Cause
    explanation: str
    """A sentence that says what changed before it."""
    lost_tokens: int
    extra_dollars: float
    """What those tokens cost beyond the price of reading them. Both are upper bounds if the prompt shrank."""


class Step(Frozen):
    """One call to the model."""

    number: int
    """From 1, in the order in which the attempt's calls started."""
    call_id: str
    shared: str | None = None
    """In a coupled run, the id of the control's call that this step repeats."""
    thread: str
    subagent: bool
    purpose: str
    """`turn` for the agent's requests, `expand` for the gateway's re-queries, `proxy` for a proxy's own."""
    model: str
    seconds: float
    """From the attempt's first call to this one."""
    latency_s: float | None
    waited_s: float
    error: str | None
    stop_reason: str | None
    text: str
    """What the model wrote, apart from its commands."""
    commands: tuple[Command, ...]
    tokens: Usage
    context_tokens: int
    dollars: float
    cost_known: bool
    """If not, `dollars` is a lower bound."""
    cumulative_dollars: float
    changes: tuple[Change, ...]
    """What a tool changed in this step's request and had not changed in an earlier one."""
    cache_break: CacheBreak | None


class Subagent(Frozen):
    thread: str
    models: tuple[str, ...]
    prompt: str
    first_step: int
    steps: int
    dollars: float


class Attempt(Frozen):
    attempt: int
    ending: str
    dollars: float
    steps: int


class Fork(Frozen):
    """What a trial of a coupled run has in common with its control."""

    step: int | None
    """The first that is its own. None if it never forked, or ran apart."""
    sentence: str


class TrialDetail(Frozen):
    """One attempt at a trial, step by step."""

    trial: TrialLine
    """Of the attempt that is shown."""
    detail: str
    """Why it ended as it did."""
    attempts: tuple[Attempt, ...]
    """All of the trial's, this one included."""
    source: Literal["trace", "transcript", "rows"]
    """Where the steps come from. Only a trace gives `changes`, and rows give no text."""
    prompt: str
    """The task as the agent first put it to the model."""
    steps: tuple[Step, ...]
    fork: Fork | None = None
    dearest_step: int | None
    subagents: tuple[Subagent, ...]
    actions: dict[str, int]
    """How often each kind of intervention is recorded as acting."""
    claims: dict[str, float]
    patch: str | None
    test_log: str | None
    notes: tuple[str, ...]
    """Sentences that say what is missing."""


class PartTotal(Frozen):
    """The characters that tools took out of, and put into, one part of the requests."""

    part: Part
    changes: int
    removed_chars: int
    added_chars: int
    """By how much texts were shortened, and lengthened. Each text counts once, as it was last changed."""
    net_tokens: int
    """Removed less added, with each change counted once. It is estimated from characters."""
    net_tokens_all_calls: int
    """The same estimate, with a change counted in every answered call that held it."""


class ArmTotals(Frozen):
    arm: str
    trials: int
    traced: int
    """The trials that have a trace. Every figure below is over these."""
    calls: int
    changed_calls: int
    """The answered calls in which the model saw something other than what the agent sent."""
    parts: tuple[PartTotal, ...]
    """Those in which anything changed."""
    claimed_tokens: float | None
    """What the tool itself says that it saved."""
    actions: dict[str, int] = Field(default_factory=dict)
    sentences: tuple[str, ...] = ()
    """The same in words."""


class RunTotals(Frozen):
    """What tools changed in a whole run."""

    arms: tuple[ArmTotals, ...]
    notes: tuple[str, ...]
