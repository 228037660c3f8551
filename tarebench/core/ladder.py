"""The evidence ladder. A rung is computed from facts, and a claim needs figures of its rung or higher."""

from typing import Literal

from tarebench.core.models import Frozen

Rung = Literal["simulated", "unverified", "A", "B", "C", "D", "E"]

MEANINGS: dict[Rung, str] = {
    "simulated": "The simulated provider, a Monte Carlo study or a check with no model: evidence about "
    "the harness only",
    "unverified": "An upstream or a table of which nobody has said what real model it comes from",
    "A": "List prices alone",
    "B": "Recorded runs, repriced from their token counts or replayed with estimated ones; no control arm",
    "C": "A real model on a constructed suite or on decision points, or against a control that was not "
    "randomised and run at the same time",
    "D": "A real model on real tasks or live work, against a randomised control running at the same time",
    "E": "As D, registered beforehand, on cost per solved task with failures and rework charged, and "
    "quality shown non-inferior",
}
RUNGS: tuple[Rung, ...] = tuple(MEANINGS)
"""From the lowest to the highest."""


def reaches(rung: Rung, asked: Rung) -> bool:
    """Whether figures of `rung` can carry a claim made at `asked`."""
    return RUNGS.index(rung) >= RUNGS.index(asked)


class Facts(Frozen):
    """The facts of how a comparison was made, from a run's records or from whoever imports rows."""

    model: Literal["simulated", "unverified", "real"] = "unverified"
    real_tasks: bool = False
    concurrent_control: bool = False
    """The arms of each block ran together, in a random or interleaved order. A stored control did not."""

    def rung(self, *, registered: bool = False, non_inferior: bool = False) -> Rung:
        if self.model != "real":
            return self.model
        if not (self.real_tasks and self.concurrent_control):
            return "C"
        return "E" if registered and non_inferior else "D"
