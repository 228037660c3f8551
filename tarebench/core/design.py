"""How a run's rows will be judged, fixed before the run."""

from pydantic import Field

from tarebench.core.models import Frozen


class Pair(Frozen):
    arm: str
    control: str


class Design(Frozen):
    control: str
    contrasts: tuple[Pair, ...] = ()
    """The registered contrasts, which share `alpha`. By default, every other arm against `control`."""
    margin: float = Field(default=0.05, gt=0, lt=1)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)

    def arms(self) -> set[str]:
        """Every arm that the design names."""
        return {self.control, *(name for pair in self.contrasts for name in (pair.arm, pair.control))}
