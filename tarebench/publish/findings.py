"""What `verify` found."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Json

_LISTED = 5


@dataclass
class Findings:
    checked: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What could not be checked, and why."""
    corrections: list[str] = field(default_factory=list)
    """Verdicts that hold under their own rules, and that today's rules would not give."""

    def fail(self, place: Path | str, *problems: str) -> None:
        self.fail_all(place, problems)

    def fail_all(self, place: Path | str, problems: Iterable[str]) -> None:
        """One changed row moves many figures, so only the first are listed."""
        rest = iter(problems)
        self.problems += [f"{place}: {problem}" for problem in islice(rest, _LISTED)]
        if more := sum(1 for _ in rest):
            self.problems.append(f"{place}: and {more:,} more")

    @contextmanager
    def reading(self, place: Path | str = "") -> Iterator[None]:
        """A file that cannot be read is a finding, and the other checks go on."""
        try:
            yield
        except (InputError, OSError) as error:
            named = not place or str(place) in str(error)
            self.problems.append(str(error) if named else f"{place}: {error}")

    def to_dict(self) -> Json:
        found = {"problems": list(dict.fromkeys(self.problems)), "notes": list(dict.fromkeys(self.notes))}
        found["corrections"] = self.corrections
        return {"schema": 1, "passed": not self.problems, "checked": dict(self.checked), **found}
