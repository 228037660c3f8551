"""What every study offers."""

from abc import abstractmethod
from dataclasses import dataclass

from rich.console import RenderableType

from tarebench.core.config import Config
from tarebench.core.kinds import Kind
from tarebench.core.models import Json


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
