"""Where an arm would have forked from its control, in recorded runs."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tarebench.core.errors import InputError
from tarebench.core.experiment import Arm
from tarebench.core.kinds import Spec
from tarebench.core.records import DELEGATING_TOOLS
from tarebench.gateway.rewriter import Rewriter
from tarebench.importers.trajectories import Trajectory
from tarebench.interventions import INTERVENTIONS, RequestIntervention, SpawnIntervention
from tarebench.wire import DEFAULT_WIRE

_READ, _WRITE, _OUTPUT = 0.1, 1.25, 5.0
"""What a token costs, relative to an uncached one in the prompt."""


class Fork(NamedTuple):
    """An arm in one recorded run. Costs are in no unit, and good only for shares."""

    cost: float
    unshared: float
    """The part of the cost from the fork on. It is 0 if there is no fork."""


def by_run(trajectories: Iterable[Trajectory]) -> Iterator[list[Trajectory]]:
    """Each run's conversations, the main one first. The readers give them one after another."""

    def run_of(each: Trajectory) -> str:
        if each.replies:
            return next(iter(each.replies.values())).session
        return "/".join(each.id.split("/")[:2]) if each.source == "tarebench" else each.id

    # Claude Code's subagents are read after all of its sessions, so each is a run of its own.
    return (list(group) for _, group in groupby((each for each in trajectories if each.steps), run_of))


def installed(*arms: Arm) -> bool:
    """Whether their interventions can run here. A plan must work without a tool's library."""
    try:
        for arm in arms:
            for each in _built(arm):
                each.versions()
    except InputError:
        return False
    return True


def adds_other_tools(arm: Arm, control: Arm) -> bool:
    """If so, its first request differs, whatever the task."""
    ours, theirs = ([tool for each in _built(side) for tool in each.tools()] for side in (arm, control))
    return ours != theirs


def fork(run: list[Trajectory], arm: Arm, control: Arm) -> Fork:
    """It errs towards an early fork: a router is taken to act on the first subagent."""
    main, costs = run[0], [_costs(each) for each in run]
    whole, step = sum(sum(each.values()) for each in costs), _first_change(run[0], arm, control)
    elsewhere = any(_first_change(each, arm, control) is not None for each in run[1:])
    if elsewhere or _specs(arm, SpawnIntervention) != _specs(control, SpawnIntervention):
        starts = [at + 1 for at in main.steps if _delegates(main, at)] or [0] * elsewhere
        step = min([*starts, *([] if step is None else [step])], default=None)
    if step is None:
        return Fork(whole, 0.0)
    return Fork(whole, whole - sum(cost for at, cost in costs[0].items() if at < step))


def _first_change(talk: Trajectory, arm: Arm, control: Arm) -> int | None:
    ours, theirs = Rewriter(_built(arm)), Rewriter(_built(control))
    head = {"model": control.model, "max_tokens": 1, "tools": talk.tools, "system": talk.system}
    requests = ((step, head | {"messages": talk.messages[:step]}) for step in talk.steps)
    return next((step for step, each in requests if ours.rewrite(each) != theirs.rewrite(each)), None)


def _delegates(talk: Trajectory, step: int) -> bool:
    calls = DEFAULT_WIRE.past_calls(DEFAULT_WIRE.with_turns({}, [talk.messages[step]]))
    return any(call["name"] in DELEGATING_TOOLS for call in calls)


def _costs(talk: Trajectory) -> dict[int, float]:
    """Of each step, from the length of its text, with the prompt cached."""
    sizes, found, cached = [len(str(message["content"])) for message in talk.messages], {}, 0
    for step in talk.steps:
        prompt = len(talk.system) + len(str(talk.tools)) + sum(sizes[:step])
        found[step], cached = _READ * cached + _WRITE * (prompt - cached) + _OUTPUT * sizes[step], prompt
    return found


def _specs(arm: Arm, kind: type) -> list[Spec]:
    return [spec for spec in arm.interventions if issubclass(INTERVENTIONS.model(spec["kind"]), kind)]


def _built(arm: Arm) -> list[RequestIntervention]:
    built = (INTERVENTIONS.build(spec, "interventions") for spec in _specs(arm, RequestIntervention))
    return [each for each in built if isinstance(each, RequestIntervention)]
