"""Where a trial of a coupled run left its control."""

from collections.abc import Sequence

from tarebench.core.records import APART_REASONS, Outcome
from tarebench.core.text import count
from tarebench.viewer.models import Fork, Step


def fork_of(steps: Sequence[Step], outcome: Outcome | None, control: str) -> Fork | None:
    """None for the control, and in a run that is not coupled."""
    coupling, shared = outcome.coupling if outcome else None, sum(bool(step.shared) for step in steps)
    if coupling and coupling.reason:
        return Fork(step=None, sentence=f"It ran apart from {control}: {APART_REASONS[coupling.reason]}.")
    if coupling and coupling.status == "shared":
        return Fork(step=None, sentence=f"It never forked, and has the steps and the result of {control}.")
    if not coupling and not shared:
        return None
    first = next((step.number for step in steps if not step.shared), None)
    then = f"forked at step {first}" if first else "has none of its own"
    common = count(shared, "step") if shared else "no step"
    return Fork(step=first, sentence=f"It shares {common} with {control}, and {then}.")
