"""The reader of a run's folder, for `show` and `view`."""

from pathlib import Path

from tarebench.viewer.models import RunIndex, RunTotals, TrialDetail


class RunReader:
    """A run or a published result, finished or not, for use from any thread. Bad input raises InputError."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def index(self) -> RunIndex:
        """The list of tasks, from the rows alone. They are read again if they have grown."""
        raise NotImplementedError

    def trial(self, task: str, arm: str, repeat: int = 0, attempt: int | None = None) -> TrialDetail:
        """A trial's steps, patch and test log. The attempt is by default the one that `index` lists."""
        raise NotImplementedError

    def totals(self) -> RunTotals:
        """What tools removed and added in each arm. It reads every trace, so it can take seconds."""
        raise NotImplementedError
