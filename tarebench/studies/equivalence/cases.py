"""Cases: the context just before one recorded step, drawn by seed."""

import heapq
import logging
import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.models import Frozen, Json, digest
from tarebench.importers.trajectories import Skipped, Trajectory, fetch, load_pins, read_trajectories
from tarebench.studies.equivalence.harness import prompts
from tarebench.wire import encode
from tarebench.wire.anthropic.messages import of_type, text_of

log = logging.getLogger(__name__)


class Decision(Frozen):
    action: str
    target: str = ""


@dataclass(frozen=True)
class Case:
    id: str
    run: str
    held_out: bool
    system: str
    messages: list[Json]
    actions: list[str]
    recorded: Decision

    @property
    def opening(self) -> str:
        return text_of(self.messages[0]["content"]).strip()

    @property
    def newest_results(self) -> frozenset[str]:
        return frozenset(result["tool_use_id"] for result in of_type(self.messages[-1:], "tool_result"))

    @property
    def digest(self) -> str:
        return digest([self.system, self.messages, self.actions, self.recorded.model_dump()])[:16]


class DecisionPoints(Frozen):
    kind: Literal["decision_points"]
    sources: tuple[str, ...] = Field(min_length=1)
    """Lists of pinned downloads: names in conf/trajectories, or files of your own."""
    path: Path | None = None
    """A file or folder of recorded runs, in place of `sources`."""
    limit: int = Field(ge=1, le=100_000)
    held_out: float = Field(gt=0, le=1)
    """The share of the runs whose cases decide. The others are for tuning."""
    min_output: int = Field(default=400, ge=0)
    """A step counts if the tool output just before it has this many characters."""
    max_context: int = Field(default=400_000, ge=1)
    """And if its context has at most this many bytes."""
    markers: tuple[str, ...] = ("DECISION:",)
    """What starts an answer that was planted in a recording."""

    def pins(self) -> str | None:
        """A hash of the hashes of the pinned files, unless `path` takes their place."""
        files = (pin.sha256 for name in self.sources for pin in load_pins(name).files)
        return None if self.path else digest(list(files))[:16]

    def is_held_out(self, place: int) -> bool:
        """By the run's place in the seeded order, so that a larger `limit` moves no case across."""
        return self.held_out_of(place + 1) > self.held_out_of(place)

    def held_out_of(self, runs: int) -> int:
        return math.ceil(round(runs * self.held_out, 9))

    def draw(self, seed: int) -> list[Case]:
        """Every run gives a case before any gives a second, and all of a run's cases fall on one side."""
        drawn = [self._cases(*run, self.is_held_out(place)) for place, run in enumerate(self._runs(seed))]
        cases = list(islice(filter(None, chain.from_iterable(zip_longest(*drawn))), self.limit))
        if not cases:
            raise InputError(
                f"{self.path or ', '.join(self.sources)} holds no step that follows a tool output of "
                f"suite.min_output={self.min_output} characters, within suite.max_context={self.max_context}."
            )
        return cases

    def _runs(self, seed: int) -> list[tuple[str, Trajectory, list[int]]]:
        """The first runs of each source in turn. No more than `limit` of a source are kept in memory."""
        if self.path:
            paths = [self.path.expanduser()]
        else:
            try:
                paths = [file for name in self.sources for file in fetch(load_pins(name))]
            except InputError as error:
                raise InputError(
                    f"{error}\nLocal recordings are named with suite.path=FILE_OR_FOLDER."
                ) from None
        skipped, names = Skipped(), set[str]()
        kept: dict[str, list[tuple[int, str, Trajectory, list[int]]]] = {}
        for run in read_trajectories(paths, skipped):
            name = f"{run.id}~{digest(run.messages)[:6]}" if run.id in names else run.id
            if name in names or not (steps := list(self._steps(run))):
                continue
            names.add(name)
            random.Random(f"{seed}/{name}").shuffle(steps)
            heap = kept.setdefault(run.source, [])
            push = heapq.heappush if len(heap) < self.limit else heapq.heappushpop
            push(heap, (int(digest([seed, name]), 16), name, run, steps))
        for reason, number in skipped.items():
            log.info("Skipped, as %s: %d", reason, number)
        ordered = [sorted(kept[source], reverse=True) for source in sorted(kept)]
        return [each[1:] for each in chain.from_iterable(zip_longest(*ordered)) if each][: self.limit]

    def _steps(self, run: Trajectory) -> Iterator[int]:
        size = len(run.system.encode(errors="replace"))
        for index, message in enumerate(run.messages[:-1]):
            if (size := size + len(encode(message))) > self.max_context:
                return
            outputs = [len(text_of(each.get("content"))) for each in of_type([message], "tool_result")]
            if outputs and max(outputs) >= self.min_output:
                yield index + 1

    def _cases(self, name: str, run: Trajectory, steps: list[int], held_out: bool) -> Iterator[Case]:
        system, messages = self._strip(run.system), self._strip(run.messages)
        shell = run.source in ("swe-agent", "mini-swe-agent")
        actions = {tool["name"] for tool in run.tools} | {prompts()["respond"]}
        if shell:
            actions = actions - {"bash"} | {*prompts()["commands"], prompts()["other_command"]}
        for step in steps:
            recorded = _recorded(messages[step], shell)
            menu = sorted(actions | {recorded.action})
            yield Case(f"{name}@{step}", name, held_out, system, messages[:step], menu, recorded)

    def _strip(self, value: Any) -> Any:
        """Without each marker and what follows it, to the end of its line or of its JSON string."""
        if isinstance(value, dict):
            return {key: self._strip(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._strip(each) for each in value]
        for marker in filter(None, self.markers):
            if isinstance(value, str) and marker in value:
                rest = r'(?:\\.|[^\n"\\])*' if value.lstrip()[:2] in ('{"', "[{", '["') else ".*"
                value = re.sub(re.escape(marker) + rest, "", value)
                # The API refuses empty text.
                value = value if value.strip() else "…"
        return value


def _recorded(reply: Json, shell: bool) -> Decision:
    if not (call := next(of_type([reply], "tool_use"), None)):
        return Decision(action=prompts()["respond"])
    first = next((value for value in call["input"].values() if isinstance(value, str)), "")
    if not (shell and call["name"] == "bash"):
        return Decision(action=call["name"], target=first[:200])
    program, target, *_ = [*first.partition("\n")[0].split(), "", ""]
    program = program.rstrip("3.")
    known = program in prompts()["commands"]
    return Decision(action=program if known else prompts()["other_command"], target=target[:200])
