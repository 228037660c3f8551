"""The progress line: jobs done, spend against the budget, and time left."""

import sys
from contextlib import suppress
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from tarebench.core.clock import monotonic
from tarebench.core.text import dollars
from tarebench.runner.scheduler import Scheduler

PLAIN_EVERY_SECONDS = 10


class Pace:
    """The rate at which jobs finish, over the time in which nothing held the run up."""

    def __init__(self, now: float, done: int) -> None:
        self._last = now, done
        self._seconds, self._jobs = 0.0, 0

    def note(self, now: float, done: int, *, held_up: bool) -> None:
        if not held_up:
            self._seconds += now - self._last[0]
            self._jobs += done - self._last[1]
        self._last = now, done

    def time_for(self, jobs: int) -> timedelta | None:
        return timedelta(seconds=round(self._seconds / self._jobs * jobs)) if self._jobs else None


class Progress:
    """The line is live on a terminal, and printed at intervals elsewhere."""

    def __init__(self, scheduler: Scheduler, *, simulated: bool) -> None:
        self._scheduler = scheduler
        jobs = [job for batch in scheduler.jobs.batches for job in batch]
        self._total, self._blocks = len(jobs), len({(job.task, job.repeat) for job in jobs})
        self._unit = " simulated" if simulated else ""
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._printed = monotonic()
        self._pace = Pace(monotonic(), len(scheduler.graded))
        self._noticed: set[str | None] = {None}

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
            self._console.show_cursor()  # Or a kill would leave it hidden.
        return self

    def __exit__(self, *_: object) -> None:
        # A terminal or pipe that has closed must not keep the run from its summary.
        with suppress(OSError):
            self._live.stop()
            print(self._status()[2], file=sys.stderr)

    def tick(self) -> None:
        self._pace.note(monotonic(), len(self._scheduler.graded), held_up=self._scheduler.held_up)
        with suppress(OSError):
            self._show()

    def _show(self) -> None:
        done, total, line = self._status()
        if notice := self._scheduler.ledger.notice():
            line += f"; {notice}"
        if self._console.is_terminal:
            row = Table.grid(padding=(0, 1))
            row.add_row(ProgressBar(total, done, width=20), line)
            self._live.update(row, refresh=True)
        elif monotonic() - self._printed >= PLAIN_EVERY_SECONDS or notice not in self._noticed:
            self._noticed.add(notice)
            self._printed = monotonic()
            print(line, file=sys.stderr)

    def _status(self) -> tuple[int, int, str]:
        ledger, dropped = self._scheduler.ledger, len(self._scheduler.dropped)
        done, total = len(self._scheduler.graded), self._total
        line = f"{done}/{total} {self._scheduler.jobs.unit}s, {dollars(ledger.known)}{self._unit}"
        if ledger.budget is not None:
            line += f" of {dollars(ledger.budget, exact=True)}"
        if dropped:
            line += f", {dropped} of {self._blocks} blocks dropped"
        left = total - done - dropped * total // self._blocks
        if left > 0 and not self._scheduler.stop and (time_left := self._pace.time_for(left)) is not None:
            line += f", about {time_left} left"
        return done, total, line
