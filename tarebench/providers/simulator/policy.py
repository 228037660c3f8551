"""What the simulated model does next: search, read and test, then apply the known fix or a wrong one.

A reply depends only on the request and the seed, so a retried or resumed trial behaves the same.
"""

import random
import re
import shlex
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated

from pydantic import Field

from tarebench.core.experiment import Experiment, Trial
from tarebench.core.models import Frozen, Json, digest
from tarebench.core.task import Solution, Task
from tarebench.providers.base import REFERENCE_FILE
from tarebench.providers.simulator.extensions import uses
from tarebench.providers.simulator.shells import schema_of, shell_call
from tarebench.wire import DEFAULT_WIRE, Wire, encode
from tarebench.wire.tags import TAG

Chance = Annotated[float, Field(ge=0, le=1)]
Step = list[tuple[str, Json]]
"""The tool calls of one turn."""

HANDLE = re.compile(r"handle=([0-9a-f]{8})")
_PART = re.compile(r"\(Part (\d+) of (\d+)\.\)")
_CLOSING = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
_LOOK_UP = "Find where the tests are and list the files. Do not edit anything."
_LONGEST_COMMAND = 16_000
_THINKING_WORDS = {"low": 10, "medium": 40, "high": 100, "xhigh": 160, "max": 240}


class PlantedEffect(Frozen):
    """A known difference, planted in one arm."""

    cost: float = Field(default=1, gt=0, le=3)
    """Multiplies every token count."""
    solve: float = Field(default=0, ge=-1, le=1)
    """Added to the chance of solving."""


class Behaviour(Frozen):
    solve_chance: Chance = 0.8
    solve_chance_by_model: dict[str, Chance] = Field(default_factory=dict)
    own_luck: Chance = 0.1
    """How often a trial draws its own luck, in place of the luck that its block shares."""
    expand_chance: Chance = 0.2
    """How often a digested result is looked up, where a tool offers that."""
    delegate_chance: Chance = 0.8
    use_chance: Chance = 0.7
    """How often a trial uses its arm's MCP servers, plug-ins and skills."""
    effects: dict[str, PlantedEffect] = Field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    content: list[Json]
    """Texts and calls, in the form in which calls cross the `Wire` interface."""
    thinking: str
    scale: float


class Policy:
    def __init__(
        self, behaviour: Behaviour, experiment: Experiment | None = None, tasks: list[Task] | None = None
    ):
        self._behaviour = behaviour
        self._seed = experiment.seed if experiment else 0
        self._arms = experiment.arms if experiment else {}
        self._tasks = {task.id: task for task in tasks or []}
        trials = (
            (trial for block in experiment.blocks(list(self._tasks)) for trial in block) if experiment else ()
        )
        self._trials = {experiment.key(trial): trial for trial in trials} if experiment else {}

    def reply(self, request: Json, model: str, wire: Wire = DEFAULT_WIRE) -> Turn:
        opening = "\n".join(next(iter(wire.user_texts(request)), []))
        tag = TAG.search(encode(request).decode())
        trial = self._trials.get(tag[1] if tag else "") or self._recognise(opening)
        effect = self._behaviour.effects.get(trial.arm, PlantedEffect())
        tools = {str(tool.get("name")): tool for tool in wire.tools(request)}
        expand = next((name for name in tools if name.endswith("expand")), None)
        turns = [
            wire.past_calls(wire.with_turns(request, list(run)))
            for replied, run in groupby(wire.turns(request), wire.is_reply)
            if replied
        ]
        done = sum(not any(call.get("name") == expand for call in calls) for calls in turns)
        part = _PART.search(opening)
        place = f"{self._seed}/{trial.id}/{part[0] if part else ''}/{digest(opening)}"
        rng = random.Random(f"{place}/{len(turns)}")

        steps = self._steps(trial, tools, part, self._solves(trial, model, effect), random.Random(place))
        # An agent that takes no reply without a command names the one that ends its work.
        closing = [[(steps[0][0][0], {"command": _CLOSING})]] if steps and _CLOSING in opening else []
        steps = closing if not trial.task and "Use no tools." in opening else steps + closing
        using = random.Random(f"{self._seed}/{trial.id}/use").random() < self._behaviour.use_chance
        if using and not part and trial.arm in self._arms:
            steps = uses(self._arms[trial.arm], request, wire) + steps
        step = steps[done] if done < len(steps) else []
        newest = (wire.result_text(result.native) for result in wire.results(request) if not result.seen)
        handle = HANDLE.search(" ".join(newest))
        if expand and handle and rng.random() < self._behaviour.expand_chance:
            step = [(expand, {"handle": handle[1]})]
        content = [
            {"type": "tool_use", "id": f"toolu_{rng.getrandbits(96):024x}", "name": name, "input": arguments}
            for name, arguments in step
        ]
        words = round(_THINKING_WORDS.get(wire.effort(request) or "high", 0) * rng.uniform(0.5, 1.5))
        return Turn(
            content or [{"type": "text", "text": "I have finished."}],
            " ".join(["thinking"] * words),
            effect.cost,
        )

    def _recognise(self, opening: str) -> Trial:
        """An untagged request is matched to a task by its prompt."""
        known = (task.id for task in self._tasks.values() if task.prompt.strip() in opening)
        return Trial(task=next(known, ""), arm="", repeat=0)

    def _solves(self, trial: Trial, model: str, effect: PlantedEffect) -> bool:
        own = random.Random(f"{self._seed}/{trial.id}/luck")
        shared = random.Random(f"{self._seed}/{trial.task}/{trial.repeat}/luck")
        luck = (own if own.random() < self._behaviour.own_luck else shared).random()
        return (
            luck
            < self._behaviour.solve_chance_by_model.get(model, self._behaviour.solve_chance) + effect.solve
        )

    def _steps(
        self,
        trial: Trial,
        tools: dict[str, Json],
        part: re.Match[str] | None,
        solves: bool,
        rng: random.Random,
    ) -> list[Step]:
        def run(command: str) -> Step:
            return [call] if (call := shell_call(tools, command)) else []

        if not run("true"):
            return []
        task = self._tasks.get(trial.task)
        solution = (task and task.solution) or Solution(script="true")
        files = [shlex.quote(name) for name in solution.files[:3]]
        word = rng.choice(re.findall(r"[A-Za-z_]{6,}", task.prompt if task else "") or ["import"])

        listing = run("git ls-files | head -n 150")
        search = run(f"git grep -nI {word} | cut -c-200 | head -n 60")
        reads = [run(f"head -n 400 {name}") for name in files]
        if "str_replace_editor" in tools:
            reads = [
                [("str_replace_editor", {"command": "view", "path": name})] for name in solution.files[:3]
            ]
        test = run((task and task.test_command) or solution.test_command or "git status --short")
        extras = [run("git log --stat | head -n 40"), run("ls -1A"), run("git status"), search]
        explore = [listing, search, *reads, *rng.sample(extras, rng.randint(0, 2)), test]
        right = solution.script if can_be_typed(solution.script) else f"bash {REFERENCE_FILE}"
        fix = run(right if solves else f"echo '# Looked at this.' >> {files[0] if files else 'NOTES'}")

        if "submit_plan" in tools:
            return [
                *explore,
                [("submit_plan", {"plan": "Change the files that were read, then run the tests."})],
            ]
        if part:
            return [search, *reads[:1], test, *([fix, test] if part[1] == part[2] else [])]
        delegate = next((name for name in tools if name in ("delegate", "Agent")), None)
        shared = random.Random(f"{self._seed}/{trial.task}/{trial.repeat}/delegate")
        if task and delegate and shared.random() < self._behaviour.delegate_chance:
            return [listing, *([(delegate, spawn)] for spawn in _spawns(task, tools[delegate])), test]
        return [*explore, fix, test]


def can_be_typed(script: str) -> bool:
    """Whether a reply, and any agent's shell tool, can carry the script as it is."""
    return (
        len(script.encode(errors="replace")) <= _LONGEST_COMMAND
        and re.sub("[\n\t]", "", script).isprintable()
    )


def _spawns(task: Task, tool: Json) -> list[Json]:
    """A look-up, then a subagent for each numbered piece, or one for the whole. The last applies the fix."""
    pieces = re.findall(r"^\s*\d+\. (.+(?:\n {2,}\S.*)*)", task.prompt, re.MULTILINE)[:6] or [task.prompt]
    pieces.insert(0, _LOOK_UP)
    wanted = schema_of(tool).get("properties", {})
    extras = {"description": "Do one part", "subagent_type": "general-purpose", "run_in_background": False}
    return [
        {"prompt": f"{piece.strip()}\n(Part {number} of {len(pieces)}.)"}
        | {key: value for key, value in extras.items() if key in wanted}
        for number, piece in enumerate(pieces, 1)
    ]
