import os
from datetime import UTC, datetime

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.records import Outcome
from tarebench.store import Run

TRIAL = Trial(task="../t", arm="a", repeat=0)
ROW = Outcome(
    trial=TRIAL, attempt=0, ending=Ending.FINISHED, solved=True, started_at=datetime.now(UTC), seconds=1
)


def test_a_torn_last_line_is_ignored_and_does_not_spoil_the_next_row(tmp_path):
    rows = Run(tmp_path).outcomes
    rows.append(ROW)
    rows.path.write_bytes(rows.path.read_bytes() + b'{"schema": 1, "tri')
    assert list(rows) == [ROW]
    rows.append(ROW)
    assert list(rows) == [ROW, ROW]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("garbage", "line 1 is damaged"),
        ('{"schema": 2}', "Upgrade tarebench"),
        ("x" * 2**20, "at most 1 MiB"),
    ],
    ids=["damaged", "newer", "huge"],
)
def test_an_unreadable_row_is_named_and_never_skipped(tmp_path, line, complaint):
    (tmp_path / "trials.jsonl").write_text(line + "\n")
    with pytest.raises(InputError, match=complaint):
        list(Run(tmp_path).outcomes)


def test_two_drivers_cannot_share_a_folder(tmp_path):
    with Run(tmp_path).locked(), pytest.raises(InputError, match="Another run"), Run(tmp_path).locked():
        pass


def test_a_tasks_name_cannot_leave_the_folder():
    assert Run.artifact("patches", TRIAL, 0, "diff").parts == ("patches", "a", "..%2Ft.0.0.diff")


def test_a_trials_calls_and_patch_are_on_the_disk_before_its_work_counts_as_saved(tmp_path, monkeypatch):
    run, flushed = Run(tmp_path), []
    run.call_rows.path.touch()
    monkeypatch.setattr(
        os, "fsync", lambda file: flushed.append((os.fstat(file).st_ino, run.ungraded(TRIAL)))
    )
    run.keep_ungraded(ROW, b"patch")
    files = run.call_rows.path, tmp_path / run.artifact("patches", TRIAL, 0, "diff")
    assert flushed == [(path.stat().st_ino, None) for path in files] and run.ungraded(TRIAL) == ROW
