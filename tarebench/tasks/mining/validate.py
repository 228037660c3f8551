"""Running a candidate's tests with and without its fix, to learn which of them a solution must pass."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass

from tarebench.core.task import Task
from tarebench.core.text import count
from tarebench.sandbox.runners import Report
from tarebench.tasks.mined import NamedTests
from tarebench.tasks.mining.environments import service_needed
from tarebench.tasks.mining.journal import Reason, Rejected

RunTests = Callable[[Task, bytes], Report | None]
"""Runs a task's hidden tests on a patch as the grader does. None if the patch cannot be applied."""

# An environment that was built for another commit is good enough while no more than this share fails in it.
_FAILING_SHARE = 0.1


@dataclass(frozen=True)
class Runs:
    """The reports of one candidate in one environment."""

    fixed: Sequence[Report] = ()
    unfixed: Sequence[Report] = ()

    @property
    def required(self) -> NamedTests:
        """Tests that passed in every run with the fix, and ended alike in every run without it."""
        always = set.intersection(*map(_passed, self.fixed))
        before = list(map(_passed, self.unfixed))
        return NamedTests(
            fail_to_pass=tuple(sorted(always.difference(*before))),
            pass_to_pass=tuple(sorted(always.intersection(*before))),
        )

    @property
    def flaky(self) -> list[str]:
        sides = [list(map(_passed, reports)) for reports in (self.fixed, self.unfixed)]
        return sorted({name for side in sides for name in set.union(*side) - set.intersection(*side)})

    @property
    def failing(self) -> list[str]:
        """What fails although the real fix is there."""
        return [name for name, outcome in self.fixed[0].tests.items() if outcome == "failed"]

    @property
    def promising(self) -> bool:
        timed_out = any(report.timed_out for report in (*self.fixed, *self.unfixed))
        return bool(self.required.fail_to_pass) and not timed_out

    @property
    def doubts_environment(self) -> bool:
        """Whether the commit's own dependencies might give a better task."""
        if any(report.timed_out for report in self.fixed):
            return False
        passed, allowed = len(_passed(self.fixed[0])), _FAILING_SHARE if self.required.fail_to_pass else 0
        return not passed or len(self.failing) > allowed * (passed + len(self.failing))

    def check(self) -> None:
        """Raise Rejected unless these runs make a task."""
        for side, reports in (("with", self.fixed), ("without", self.unfixed)):
            if slow := next((report for report in reports if report.timed_out), None):
                raise Rejected(Reason.SLOW, f"{side} the fix; see --timeout", slow.log)
        if self.required.fail_to_pass:
            return
        first = self.fixed[0]
        if self.flaky:
            raise Rejected(Reason.FLAKY, _some(self.flaky), self.fixed[-1].log)
        if (self.failing or not first.tests) and (service := service_needed(first.log)):
            raise Rejected(Reason.SERVICE, service, first.log)
        if self.failing:
            raise Rejected(Reason.FAILS, _some(self.failing), first.log)
        skipped = sum(outcome == "skipped" for outcome in first.tests.values())
        note = f"{count(skipped, 'test')} skipped here" if skipped else ""
        raise Rejected(Reason.NO_CHANGE if _passed(first) else Reason.NO_TESTS, note, first.log)


class Validator:
    """Each run has a new sandbox, as a trial's grading has. Runs of one round go side by side."""

    def __init__(self, run_tests: RunTests, pool: Executor, runs: int) -> None:
        self._run_tests, self._pool, self._runs = run_tests, pool, runs

    def run(self, task: Task, fix: bytes) -> Runs:
        """A required test that fails by chance costs a solved trial, so the fix gets one run more."""
        runs = self._more(Runs(), task, fix, 1, 1)
        if runs.promising:
            runs = self._more(runs, task, fix, self._runs - 1, self._runs - 2)
        # Beside one flaky test there are often others, which ended alike so far by chance.
        if runs.promising and runs.flaky:
            runs = self._more(runs, task, fix, self._runs, self._runs)
        return runs

    def _more(self, runs: Runs, task: Task, fix: bytes, fixed: int, unfixed: int) -> Runs:
        done = list(
            self._pool.map(lambda patch: self._run_tests(task, patch), [fix] * fixed + [b""] * unfixed)
        )
        reports = [report for report in done if report]
        if len(reports) < len(done):
            raise Rejected(Reason.UNSOUND, "its fix cannot be applied apart from its tests")
        return Runs([*runs.fixed, *reports[:fixed]], [*runs.unfixed, *reports[fixed:]])


def _passed(report: Report) -> set[str]:
    return {name for name, outcome in report.tests.items() if outcome == "passed"}


def _some(names: Sequence[str]) -> str:
    return names[0][:200] + (f" and {len(names) - 1:,} more" if names[1:] else "")
