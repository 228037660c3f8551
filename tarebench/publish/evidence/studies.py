"""The files of evidence/: NAME/study.yaml for each study, and tools.yaml.

A run's figures have one of three origins: the study's pinned `file`, a published `result`, or what its
authors `reported`.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import BeforeValidator, Field, model_validator

from tarebench.core.experiment import Name
from tarebench.core.models import Frozen, Stored, read_yaml

FILE = "study.yaml"

Origin = Literal["file", "result", "reported"]
Address = Annotated[str, Field(pattern=r"^https?://[^\s<>()]+$")]
# YAML reads 2026-07-04 as a date, and a lone year as a number.
Day = Annotated[str, BeforeValidator(str), Field(pattern=r"^\d{4}(-\d\d){0,2}$")]
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class Columns(Frozen):
    """The file's column for each field. A key inside a JSON object is written `outer.inner`."""

    task: str = "task"
    arm: str = "arm"
    solved: str = "solved"
    repeat: str | None = None
    cost_usd: Names = ("cost_usd",)
    """Several are added up. With none, the file holds grades only."""


class PinnedFile(Frozen):
    """A table in the study's repository, which the project never holds."""

    commit: str = Field(pattern="^[0-9a-f]{40}$")
    path: str = Field(pattern=r"^(.+/)?\w[\w.-]*$")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    table: str | None = None
    """Its name, where the file is an SQLite database."""
    columns: Columns = Columns()
    where: dict[str, str | int] = Field(default_factory=dict)
    """Only the rows with these values are read."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Reported(Frozen):
    """An arm's figures, as its authors give them."""

    solved: int | None = Field(default=None, ge=0)
    cost_usd: float | None = Field(default=None, gt=0)
    ratio: float | None = Field(default=None, gt=0)
    """Cost per solved task, over the control's."""
    interval: tuple[float, float] | None = None
    level: float | None = Field(default=None, gt=0, lt=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.interval and not (self.ratio and 0 < self.interval[0] <= self.ratio <= self.interval[1]):
            raise ValueError("an interval is [low, high], around a ratio such as 0.9 for a saving of 10%")
        return self


class StudyArm(Frozen):
    tool: Name | None = None
    """By default, the arm's own name."""
    version: str = ""
    setting: str = ""
    claim: str = ""
    """What the authors say of it, in our words."""
    cautions: tuple[str, ...] = ()
    reported: Reported | None = None


class StudyRun(Frozen):
    """Arms that share a control, an agent, a model and tasks."""

    agent: str
    model: str
    tasks: str
    date: Day | None = None
    control: str | None = None
    """The control's name in the study's file."""
    result: str | None = Field(default=None, pattern=r"^\w[\w.-]*/\w[\w.-]*$")
    """EXPERIMENT/RUN, among the published results."""
    reported: Reported | None = None
    """The control's figures. Give `{}` if the authors give only ratios."""
    source: Address | None = None
    """Where the authors describe this run, if not at the study's own address."""
    superseded: str = ""
    """By what, and why."""
    cautions: tuple[str, ...] = ()
    arms: dict[str, Annotated[StudyArm, BeforeValidator(lambda given: given or {})]] = Field(min_length=1)

    @property
    def origin(self) -> Origin:
        return "file" if self.control else "result" if self.result else "reported"

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(each is not None for each in (self.control, self.result, self.reported)) != 1:
            raise ValueError("give one of control (its name in the study's file), result and reported")
        for name, arm in self.arms.items():
            if name == self.control:
                raise ValueError(f"{name} is the control, so leave it out of arms")
            if (arm.reported is None) != (self.reported is None):
                raise ValueError(f"{name}: reported goes on a run and on all of its arms, or on none")
        return self


class OutsideStudy(Stored):
    title: str
    by: str
    """Who ran it, in a word or two."""
    credit: str = ""
    """The authors in full, if `by` is not."""
    makes: Name | None = None
    """The tool in the study that they make."""
    source: Address
    licence: str = ""
    cautions: tuple[str, ...] = ()
    file: PinnedFile | None = None
    runs: dict[Name, StudyRun] = Field(min_length=1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(run.origin == "file" for run in self.runs.values()) != bool(self.file):
            raise ValueError("a study has a file if, and only if, one of its runs names a control in it")
        tools = {arm.tool or name for run in self.runs.values() for name, arm in run.arms.items()}
        if odd := sorted(name for name in tools if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name)):
            raise ValueError(f"{odd[0]!r} cannot name a page, so give that arm a tool, such as tool: my-tool")
        if self.makes and self.makes not in tools:
            raise ValueError(f"makes is {self.makes!r}, but no arm has that tool")
        return self

    @property
    def url(self) -> str:
        """Of the pinned file. GitHub serves a repository's files at this form of address."""
        assert self.file
        return f"{self.source.rstrip('/')}/raw/{self.file.commit}/{quote(self.file.path)}"


class ToolFacts(Frozen):
    title: str = ""
    does: str = ""
    source: Address | None = None
    pinned: str = ""
    """The version that tarebench installs. Runs of it come first."""


class ToolList(Stored):
    tools: dict[Name, ToolFacts] = Field(default_factory=dict)
    """In the order of the table. A tool that is not listed goes by its name, at the end."""


@dataclass(frozen=True)
class StudyFolder:
    path: Path
    study: OutsideStudy

    @classmethod
    def at(cls, path: Path) -> "StudyFolder":
        return cls(path, read_yaml(OutsideStudy, path / FILE))

    @property
    def name(self) -> str:
        return self.path.resolve().name


def is_study(path: Path) -> bool:
    return (path / FILE).is_file()


def study_folders(evidence: Path) -> list[Path]:
    return sorted(file.parent for file in evidence.glob(f"[!.]*/{FILE}"))


def studies_in(path: Path) -> list[Path]:
    """The path, if it is a study's folder, or else the studies that it holds."""
    return [path] if is_study(path) else study_folders(path)


def listed_tools(evidence: Path) -> dict[str, ToolFacts]:
    file = evidence / "tools.yaml"
    return read_yaml(ToolList, file).tools if file.exists() else {}
