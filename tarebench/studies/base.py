"""What every study offers."""

from abc import abstractmethod
from dataclasses import dataclass

from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.kinds import Kind
from tarebench.core.models import Json
from tarebench.studies.plan_assumptions import Assumptions


@dataclass(frozen=True)
class Report:
    data: Json
    """What `--json` prints, and summary.json holds."""
    view: RenderableType
    stopped: str | None = None
    """Why the work is incomplete."""


class Study(Kind):
    @abstractmethod
    def run(self, config: Config) -> Report:
        """Carry the study out in `config.folder`, or resume it there."""

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        """What `run` would do and cost, found with no key, engine, extra or network.

        The data has `arms`, `tasks`, `trials`, `likely_usd`, `worst_usd` and `warnings`.
        """
        raise InputError(f"The study {self.kind!r} does not say what it would cost.")
