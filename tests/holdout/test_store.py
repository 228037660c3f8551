import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tarebench.core.errors import InputError
from tarebench.holdout.store import Entry, Holdout, SessionAssignment


def join(folder, name, arm="treated"):
    with closing(Holdout(folder)) as store:
        key, now = store.hashed(name), datetime.now(UTC)
        found = store.assign([key], SessionAssignment(key=key, arm=arm, holdout_rate=0.5, started_at=now))
        store.append(Entry(session=key, at=now, turns=1))
        return found.key, found.arm


def test_writers_that_start_at_once_agree_on_the_secret_and_the_arm(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        found = set(pool.map(lambda arm: join(tmp_path / "new", "one", arm), ["treated", "holdout"] * 8))
    [session] = Holdout(tmp_path / "new").sessions()
    assert (found, session["turns"]) == ({(session["session"], session["arm"])}, 16)


def test_the_cap_and_the_method_cannot_change_after_the_first_session(tmp_path):
    with closing(Holdout(tmp_path)) as store:
        store.fix(cap_usd=9)
        store.fix(method="bernstein")
        join(tmp_path, "one")
        store.fix(cap_usd=9)
        with pytest.raises(InputError, match=r"cap of \$9\.00 and the bernstein"):
            store.fix(cap_usd=10)
    assert (store.settings.cap_usd, store.settings.method) == (9, "bernstein")


def test_reading_creates_nothing(tmp_path):
    store = Holdout(tmp_path / "none")
    assert (store.sessions(), store.settings.cap_usd, store.path.exists()) == ([], 500, False)


def test_a_newer_or_damaged_store_is_named(tmp_path):
    join(tmp_path, "one")
    with closing(sqlite3.connect(tmp_path / "holdout.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="schema 2"):
        Holdout(tmp_path).sessions()
    (tmp_path / "holdout.sqlite").write_text("no database" * 100)
    with pytest.raises(OSError, match=r"holdout\.sqlite"):
        Holdout(tmp_path).sessions()
