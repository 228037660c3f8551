"""What each study measured of each tool. Nothing here adds up or averages across studies.

>>> for tool in load_tools(Path("evidence"), Path("results")):
...     print(tool.title, [each.ratio.value for each in tool.measurements])
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tarebench.analysis import Summary
from tarebench.core.errors import InputError
from tarebench.core.estimate import Estimate
from tarebench.core.models import validate
from tarebench.publish.evidence import summary
from tarebench.publish.evidence.studies import (
    FILE,
    StudyArm,
    StudyFolder,
    StudyRun,
    ToolFacts,
    listed_tools,
    study_folders,
)
from tarebench.publish.evidence.summary import Comparison
from tarebench.publish.results import PublishedResult


@dataclass(frozen=True)
class Measurement:
    """One arm of one run: a row of a forest plot."""

    folder: StudyFolder
    run: StudyRun
    arm: StudyArm
    tool: str
    ours: Comparison | None
    """None where only the authors report the figures."""
    superseded: str
    maker_of: str
    """The title of the tool that the study's authors make, if they make one."""

    @property
    def ratio(self) -> Estimate:
        """Of cost per solved task. Where authors give only totals, it is their quotient."""
        if self.ours:
            return self.ours.cost_per_solved_ratio
        arm, control = self.arm.reported, self.run.reported
        assert arm and control
        value, (low, high) = arm.ratio, arm.interval or (None, None)
        if not value and arm.solved and arm.cost_usd and control.solved and control.cost_usd:
            value = (arm.cost_usd / arm.solved) / (control.cost_usd / control.solved)
        return Estimate(value=value, low=low, high=high, method="reported")

    @property
    def source(self) -> str:
        return self.run.source or self.folder.study.source


@dataclass(frozen=True)
class Tool:
    name: str
    facts: ToolFacts
    measurements: tuple[Measurement, ...]
    """The pinned version's first, then the newest, and superseded ones last. Never by their outcome."""

    @property
    def title(self) -> str:
        return self.facts.title or self.name

    @property
    def href(self) -> str:
        return f"tools/{self.name}.html"

    @property
    def current(self) -> list[Measurement]:
        return [each for each in self.measurements if not each.superseded]

    @property
    def measured_once(self) -> bool:
        return len(self.measurements) == 1

    @property
    def saves(self) -> bool:
        """Whether a run that we recomputed shows it cheaper, with quality held."""
        return any(each.ours and each.ours.saves for each in self.current)

    def is_pinned(self, measurement: Measurement) -> bool:
        return bool(self.facts.pinned) and measurement.arm.version == self.facts.pinned


def load_tools(evidence: Path, results: Path) -> list[Tool]:
    if not (paths := study_folders(evidence)):
        return []
    listed = listed_tools(evidence)
    found: dict[str, list[Measurement]] = {name: [] for name in listed}
    for path in paths:
        for each in measurements(StudyFolder.at(path), results, listed):
            found.setdefault(each.tool, []).append(each)
    spelt: dict[str, str] = {}
    for name in found:
        if spelt.setdefault(name.casefold(), name) != name:
            raise InputError(
                f"{evidence} has both {spelt[name.casefold()]} and {name}. Spell the tool one way."
            )
    return [_tool(name, listed.get(name, ToolFacts()), own) for name, own in found.items() if own]


def _tool(name: str, facts: ToolFacts, found: list[Measurement]) -> Tool:
    tool = Tool(name, facts, ())
    found = sorted(found, key=lambda each: each.run.date or "", reverse=True)
    found.sort(key=lambda each: (bool(each.superseded), not tool.is_pinned(each)))
    return Tool(name, facts, tuple(found))


def measurements(
    folder: StudyFolder, results: Path, listed: Mapping[str, ToolFacts]
) -> Iterator[Measurement]:
    makes = folder.study.makes or ""
    maker_of = listed.get(makes, ToolFacts()).title or makes
    from_file = summary.stored(folder).runs if folder.study.file else {}
    for name, run in folder.study.runs.items():
        ours, superseded = from_file.get(name, {}), run.superseded
        if run.result:
            try:
                result = PublishedResult.at(results / run.result)
                whole = validate(Summary, result.summary, result.name)
                ours = {arm: Comparison.of(whole, arm) for arm in run.arms}
                if result.evidence in ("simulated", "unverified"):
                    raise InputError(f"{result.name} is {result.evidence}, so it says nothing of a tool.")
            except InputError as error:
                raise InputError(f"{folder.path / FILE}: runs.{name}: {error}") from None
            if later := result.publication.superseded_by:
                superseded = superseded or f"The run {later} takes its place."
        for arm, described in run.arms.items():
            tool = described.tool or arm
            yield Measurement(folder, run, described, tool, ours.get(arm), superseded, maker_of)
