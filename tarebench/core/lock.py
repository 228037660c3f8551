"""A pre-registration: what an experiment will be, written down before it runs."""

from datetime import date
from typing import TYPE_CHECKING

from pydantic import Field

from tarebench.aliases import resolver
from tarebench.core.experiment import Name
from tarebench.core.models import Frozen, Json, Stored, digest


class RegisteredPlan(Frozen):
    """All that a study fixes in advance."""

    fixed: Json
    left_open: dict[str, str] = Field(default_factory=dict)
    """The keys of `fixed` that could be read only in part, each with the reason."""


class Lock(Stored):
    """One file of conf/prereg. An amendment is a whole lock that names the one before it."""

    experiment: Name
    hypothesis: str
    written: date
    amendment: int = Field(default=0, ge=0)
    """0 for the first lock."""
    reason: str = ""
    changes: tuple[str, ...] = ()
    amends: str | None = None
    """The seal of the lock before this one."""
    superseded_by: Name | None = None
    """The experiment that takes this one's place."""
    budget_usd: float | None = None
    """The most that a registered run may be given."""
    left_open: dict[str, str] = Field(default_factory=dict)
    terms: Json
    seal: str = ""
    """A hash of the rest."""

    @property
    def file(self) -> str:
        return f"{self.experiment}{f'.amendment-{self.amendment}' if self.amendment else ''}.yaml"

    @property
    def design(self) -> Json | None:
        return self.terms.get("analysis")

    @property
    def retries(self) -> int | None:
        """How often a trial is tried again after a fault, where the lock fixes that."""
        retries: int | None = self.terms.get("exclusions", {}).get("retries")
        return retries

    def sealed(self) -> "Lock":
        return self.model_copy(update={"seal": digest(self.model_dump(mode="json", exclude={"seal"}))})


class Registration(Frozen):
    """In a run's manifest: the lock that the run matched, and what git held when it began."""

    file: str
    seal: str
    commit: str
    """What was checked out. It held the lock."""
    design: Json | None = None
    """The lock's `analysis`. Judged by any other, the run is exploratory."""


if not TYPE_CHECKING:
    __getattr__ = resolver(__name__)
