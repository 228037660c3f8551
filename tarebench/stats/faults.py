"""Simulated faults of the provider or a tool, and what each analysis then sees."""

from dataclasses import dataclass

import numpy as np

from tarebench.stats.simulate import Trials, World


@dataclass(frozen=True)
class Faults:
    """The faults of a simulated experiment. Only `failed_calls` falls on the control too."""

    failed_calls: float = 0.0
    """The chance that a try fails and its usage is lost. It is tried again until it is answered."""
    calls: int = 10
    """In a trial. They cost the same."""
    restarted: float = 0.0
    """The share of tasks on which a fault ends the arm's first attempt, in every repeat."""
    lost: float = 0.0
    """The share of tasks on which a fault ends all of the arm's attempts."""
    stray: int = 0
    """How many more of the arm's trials are lost, at random."""
    wasted: float = 1.0
    """What the ended attempts of a trial cost, relative to a whole one."""

    def __post_init__(self) -> None:
        if not all(0 <= share <= 0.5 for share in (self.failed_calls, self.restarted, self.lost)):
            raise ValueError("failed_calls, restarted and lost must lie between 0 and 0.5")
        if not (1 <= self.calls <= 10_000 and 0 <= self.stray <= 10_000 and 0 <= self.wasted <= 1000):
            raise ValueError("calls must be 1 to 10,000, stray 0 to 10,000, and wasted 0 to 1,000")

    def leave_a_saving(self, world: World, margin: float) -> bool:
        """Whether the arm, as billed, is still cheaper and within the margin. Stray faults are left out."""
        kept = 1 - self.lost
        ratio = world.ratio * (1 + self.restarted * self.wasted + self.lost / kept * self.wasted)
        change = (world.solve_rate + world.change) * kept - world.solve_rate
        return ratio < 1 - 1e-9 and change > -margin + 1e-9

    def strike(self, trials: Trials, rng: np.random.Generator) -> tuple[Trials, Trials]:
        """The graded trials, and the trials as billed."""
        tasks, blocks = int(trials.task.max()) + 1, len(trials.task)
        restarted, lost = ((rng.random(tasks) < share)[trials.task] for share in (self.restarted, self.lost))
        lost[rng.permutation(blocks)[: self.stray]] = True
        # A failed try costs what its retry did.
        failed = rng.negative_binomial(self.calls, 1 - self.failed_calls, trials.cost.shape)
        cost, solved = trials.cost * (1 + failed / self.calls), trials.solved.copy()
        cost[:, 0] *= np.where(lost, self.wasted, 1 + restarted * self.wasted)
        solved[lost, 0] = 0
        task = np.unique(trials.task[~lost], return_inverse=True)[1]
        return Trials(task, trials.cost[~lost], trials.solved[~lost]), Trials(trials.task, cost, solved)
