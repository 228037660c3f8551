"""A report as plain text, before it is laid out. Nothing in it is markup, so names need no escaping.

>>> arms = Section("arms", "", ["Arm", "Cost"], [["plain", dollars(1.5)]])
>>> report = Document("demo", [arms], opening=Opening(["Keep plain."]))
>>> Console().print(report)
>>> to_markdown(report), to_html(report)
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from rich.console import RenderableType


class BareTable(NamedTuple):
    """A section's table alone, as a summary stores it and as `holdout.analysis.sections` returns it."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


@dataclass(frozen=True)
class Section:
    """A titled table and the sentences under it. Either may be absent."""

    id: str
    """What a template finds it by. One of several of a kind is `kind:which`, such as `categories:0`."""
    title: str = ""
    header: list[str] = field(default_factory=list)
    """Empty for a list of labelled lines."""
    rows: list[list[str]] = field(default_factory=list)
    labels: int = 1
    """How many columns on the left hold words. The others hold figures."""
    notes: Sequence[str] = ()
    detail: bool = False
    """Whether a brief report leaves it out, and a page shows it closed."""

    @property
    def table(self) -> BareTable:
        return BareTable(self.title, self.header, self.rows, self.labels)


class Opening(NamedTuple):
    """What a report says first, a line for each statement. A line that starts "tarebench " is a command."""

    what_to_do: Sequence[str] = ()
    why: Sequence[str] = ()
    what_next: Sequence[str] = ()

    def labelled(self) -> list[tuple[str, Sequence[str]]]:
        """The parts that have lines, each with its label."""
        parts = zip(("What to do", "Why", "What next"), self, strict=True)
        return [(label, lines) for label, lines in parts if lines]


def is_command(line: str) -> bool:
    return line.startswith("tarebench ")


@dataclass
class Document:
    """One report. It is a rich renderable, and leaves out a section whose table has no rows."""

    heading: str = ""
    sections: Sequence[Section] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    verdict: str = ""
    """A line for each statement."""
    simulated: bool = False
    opening: Opening = field(default_factory=Opening)
    """It stands under the heading and the lead."""
    lead: str = ""
    """What must be read first, such as a label on the evidence. A line for each statement."""
    verdict_is_detail: bool = False
    """Whether a brief report leaves the verdict out, since the opening says it in plainer words."""

    def __post_init__(self) -> None:
        self.sections = [each for each in self.sections if each.rows or (each.notes and not each.header)]

    def find(self, *kinds: str) -> list[Section]:
        """The sections with these ids, or of these kinds, in the document's order."""
        return [each for each in self.sections if each.id in kinds or each.id.partition(":")[0] in kinds]

    def brief(self) -> Self:
        sections = [each for each in self.sections if not each.detail]
        return replace(self, sections=sections, verdict="" if self.verdict_is_detail else self.verdict)

    def __rich__(self) -> RenderableType:
        from tarebench.report.terminal import to_terminal  # It imports this module.

        return to_terminal(self)


def cell(value: float | None, show: Callable[[float], str]) -> str:
    """A figure for a table, or a dash where there is none."""
    return "-" if value is None else show(value)


def by_arm(id: str, title: str, columns: Mapping[str, Mapping[str, str]], absent: str = "-") -> Section:
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [[name, *(cells.get(name, absent) for cells in columns.values())] for name in names]
    return Section(id, "", [title, *columns], [row for row in rows if set(row[1:]) != {"-"}])
