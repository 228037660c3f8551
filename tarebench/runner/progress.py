"""Trials done, spend against the budget, and time left: live on a terminal, plain lines elsewhere."""

import sys
from contextlib import suppress
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from tarebench.core.clock import monotonic
from tarebench.runner.scheduler import Scheduler

PLAIN_EVERY_SECONDS = 10


class Progress:
    def __init__(self, driver: Scheduler, blocks: int, arms: int, *, simulated: bool) -> None:
        self._driver = driver
        self._blocks, self._arms = blocks, arms
        self._unit = " simulated" if simulated else ""
        self._console = Console(stderr=True, highlight=False, markup=False)
        self._live = Live(console=self._console, transient=True, auto_refresh=False)
        self._began = self._printed = monotonic()
        self._done_before = len(driver.graded)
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
        with suppress(OSError):
            self._show()

    def _show(self) -> None:
        done, total, line = self._status()
        if notice := self._driver.ledger.notice():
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
        ledger, dropped = self._driver.ledger, len(self._driver.dropped)
        done, total = len(self._driver.graded), self._blocks * self._arms
        line = f"{done}/{total} trials, ${ledger.known:.2f}{self._unit}"
        if ledger.budget is not None:
            line += f" of ${ledger.budget:.2f}"
        if dropped:
            line += f", {dropped} of {self._blocks} blocks dropped"
        left = total - done - dropped * self._arms
        if left > 0 and done > self._done_before and not self._driver.stop:
            seconds = (monotonic() - self._began) / (done - self._done_before) * left
            line += f", about {timedelta(seconds=round(seconds))} left"
        return done, total, line
