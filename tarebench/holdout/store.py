"""The records of a holdout on live work: one SQLite file that several processes share, and a secret.

`sessions`, `names` and `entries` are only ever added to. `totals` and `flights` follow from the entries,
and change in the same transaction, so that a report need not read every call.
"""

import hmac
import os
import secrets
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.models import Json, Stored, validate
from tarebench.core.records import Call
from tarebench.core.text import dollars
from tarebench.holdout import cap
from tarebench.store.rows import parse

IDLE_S = 3600
"""A session that nothing has closed counts as closed after this long without an entry."""
_WAIT_S = 5
_SUMS = ("turns", "tasks", "rework", "subagent_tasks", "subagent_tokens", "actions", "wraps")
_MARKS = ("notional", "simulated", "unverified")
_ADDED = (*_SUMS, *_MARKS, "cost_usd", "upper_usd", "unpriced", "unbounded")
_TABLES = (
    "settings (row TEXT)",
    "sessions (number INTEGER PRIMARY KEY, key TEXT UNIQUE, arm, holdout_rate, started_at, client, project,"
    " treatment, wrapped)",
    "names (name TEXT PRIMARY KEY, session TEXT) WITHOUT ROWID",
    "entries (row TEXT)",
    f"totals (session TEXT PRIMARY KEY, seen, model, folder, ending, {', '.join(_ADDED)}) WITHOUT ROWID",
    "flights (call TEXT PRIMARY KEY, session TEXT, upper_usd, unbounded)",
)
_ADD = f"""
    INSERT INTO totals
    VALUES (:session, :seen, :model, :project, :ending, {", ".join(f":{name}" for name in _ADDED)})
    ON CONFLICT (session) DO UPDATE SET seen = max(seen, :seen), model = coalesce(model, :model),
    folder = coalesce(folder, :project), ending = coalesce(:ending, ending),
    {", ".join(f"{name} = {name} + :{name}" for name in _ADDED)}"""
_READ = f"""
    SELECT key AS session, arm, holdout_rate, started_at, model, client, treatment, ending,
        coalesce(folder, project) AS project,
        {", ".join(f"coalesce({name}, 0) AS {name}" for name in ("cost_usd", *_SUMS[:-1], *_MARKS[:-1]))},
        unverified IS 0 AS real, coalesce(unpriced, 0) + coalesce(lost, 0) AS unpriced_calls,
        unbounded + coalesce(wild, 0) AS unbounded_calls,
        upper_usd + coalesce(most, 0) AS known_upper_usd,
        coalesce(seen > ? AND (wraps > 0 OR NOT wrapped), 0) AS open
    FROM sessions LEFT JOIN totals ON totals.session = key LEFT JOIN (
        SELECT session, count(*) AS lost, sum(upper_usd) AS most, sum(unbounded) AS wild
        FROM flights GROUP BY session
    ) AS flying ON flying.session = key ORDER BY number"""


class StoreSettings(Stored):
    """A holdout's settings. The first session fixes them, since they must be chosen blind."""

    cap_usd: float = Field(default=500.0, ge=1e-6, le=1e9)
    method: Literal["betting", "bernstein"] = "betting"
    choosing_cap: bool = False
    """The store has yet to choose its cap, and none of its sessions so far will be analysed."""
    cap_sessions: int = Field(default=0, ge=0)
    """How many first sessions began before the store chose its cap. They are never analysed."""


class SessionAssignment(Stored):
    """A session and the arm that it was assigned to."""

    key: str
    """A keyed hash of the session's id."""
    arm: Literal["treated", "holdout"]
    holdout_rate: float
    started_at: datetime
    client: str = ""
    project: str = ""
    treatment: str = ""
    wrapped: bool = False
    """Its end is seen. Otherwise only silence closes it."""


class Entry(Stored):
    """Something that happened in a session. Counts add up. The first labels stand, and the last ending."""

    session: str
    at: datetime
    call: Call | None = None
    unbounded: bool = False
    """Nothing bounds the call's cost, as when its model has no price. Without a call: one went unseen."""
    tiers: tuple[str, ...] | None = None
    """Of a call whose model has no price: the speed, service tier and region that its reply stated."""
    model: str | None = None
    project: str | None = None
    ending: str | None = None
    turns: int = 0
    tasks: int = 0
    rework: int = 0
    subagent_tasks: int = 0
    subagent_tokens: int = 0
    actions: int = 0
    wraps: int = 0
    """1 when a wrap joins the session, and -1 when it leaves."""
    notional: bool = False
    simulated: bool = False
    unverified: bool = False


def _record(db: sqlite3.Connection, settings: StoreSettings) -> StoreSettings:
    db.execute("INSERT INTO settings VALUES (?)", [settings.model_dump_json()])
    return settings


def without_counts(row: Json) -> Json:
    most, unbounded = row.pop("known_upper_usd"), row.pop("unbounded_calls")
    row["unpriced"] = row.pop("unpriced_calls") > 0
    return row | {"upper_usd": None if unbounded else most}


def default_folder() -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    return Path(os.environ.get("TAREBENCH_HOLDOUT_DIR") or state / "tarebench/holdout")


class Holdout:
    """A holdout's store. Reading creates nothing, and trouble with the files raises OSError.

    With `choose_cap`, a store that is new and is given no cap chooses one from its first sessions.

    >>> [(session["arm"], session["cost_usd"]) for session in Holdout(None).sessions()]
    """

    def __init__(self, path: Path | None = None, *, choose_cap: bool = False) -> None:
        try:
            self.path = (path or default_folder()).expanduser().absolute()
        except RuntimeError:
            raise InputError("The store's home folder is unknown. Give its full path as --store.") from None
        self._file = self.path / "holdout.sqlite"
        self._writer: sqlite3.Connection | None = None
        self._choose_cap = choose_cap

    @property
    def exists(self) -> bool:
        return self._file.is_file()

    @property
    def settings(self) -> StoreSettings:
        rows = self._read("SELECT row FROM settings ORDER BY rowid DESC LIMIT 1")
        return parse(StoreSettings, rows[0]["row"], str(self._file)) if rows else StoreSettings()

    def sessions(self) -> list[Json]:
        """In order of assignment. A call whose end was never logged makes its session unpriced."""
        return list(map(without_counts, self.sessions_with_counts()))

    def sessions_with_counts(self) -> list[Json]:
        """With the counts of calls from which `without_counts` makes `unpriced` and `upper_usd`."""
        rows = self._read(_READ, time.time() - IDLE_S)
        settings = self.settings  # Read second, so that it covers every row.
        for number, row in enumerate(rows):
            row["before_cap"] = settings.choosing_cap or number < settings.cap_sessions
            for flag in ("open", "notional", "simulated", "real"):
                row[flag] = bool(row[flag])
        return rows

    def entries(self) -> list[Entry]:
        rows = self._read("SELECT row FROM entries ORDER BY rowid")
        return [parse(Entry, row["row"], str(self._file)) for row in rows]

    def unbounded_entries(self, sessions: Collection[str]) -> Iterator[Entry]:
        """The entries of these sessions that say `unbounded`, in order."""
        query = """SELECT row FROM entries WHERE instr(row, '"unbounded":true') ORDER BY rowid"""
        entries = (parse(Entry, row["row"], str(self._file)) for row in self._read(query))
        return (entry for entry in entries if entry.session in sessions)

    def fix(self, **chosen: object) -> None:
        """Choose settings. Once there is a session, they can only be repeated."""
        with self._writing() as db:
            now = self._begin(db)
            stated = {"choosing_cap": False} if "cap_usd" in chosen else {}
            wanted = validate(StoreSettings, now.model_dump() | chosen | stated, "The holdout's settings")
            begun = db.execute("SELECT 1 FROM sessions LIMIT 1").fetchone()
            if begun and (wanted.cap_usd, wanted.method) != (now.cap_usd, now.method):
                amount = "its own choosing" if now.choosing_cap else dollars(now.cap_usd, exact=True)
                raise InputError(
                    f"The holdout in {self.path} began with a cap of {amount} and the {now.method} "
                    "method, which cannot change. To start another, name a new folder with --store."
                )
            if not begun or wanted != now:
                _record(db, wanted)

    def _begin(self, db: sqlite3.Connection) -> StoreSettings:
        """The settings, within a transaction. A new store records here that it will choose its cap."""
        used = "SELECT 1 FROM settings UNION ALL SELECT 1 FROM sessions LIMIT 1"
        if self._choose_cap and not db.execute(used).fetchone():
            return _record(db, StoreSettings(choosing_cap=True))
        return self.settings

    def _settle_cap(self, db: sqlite3.Connection) -> None:
        """Choose the cap if it is due. The next session is assigned in the same transaction, after it."""
        if not (now := self._begin(db)).choosing_cap:
            return
        rows = self._read(_READ, time.time() - IDLE_S)
        # At a rate of 1, a row may be the sum of all the requests that named no session.
        priced = [row for row in rows if row["cost_usd"] > 0 and row["holdout_rate"] < 1]
        ended = [row for row in priced if not row["open"]]
        if len(ended) >= cap.ENDED or len(priced) >= cap.BEGUN:
            # Sessions that end first are the cheap ones, so the open ones count too where that raises it.
            groups = [priced, ended] if len(ended) >= cap.ENDED else [priced]
            amount = max(cap.cap_for([row["cost_usd"] for row in group]) for group in groups)
            _record(db, StoreSettings(cap_usd=amount, method=now.method, cap_sessions=len(rows)))

    @cached_property
    def secret(self) -> bytes:
        path = self.path / "secret"
        if not path.exists():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_name(f".secret.{secrets.token_hex(8)}")
            draft.touch(0o600)
            try:
                draft.write_text(secrets.token_hex(32))
                with suppress(FileExistsError):  # Another process was first.
                    os.link(draft, path)
            finally:
                draft.unlink()
        return path.read_bytes()

    def hashed(self, text: str) -> str:
        return hmac.new(self.secret, text.encode(errors="replace"), "sha256").hexdigest()[:32]

    def find(self, names: Sequence[str]) -> SessionAssignment | None:
        """The session of the first of these hashed ids that has one."""
        for name in names:
            query = "SELECT sessions.* FROM names JOIN sessions ON session = key WHERE name = ?"
            if rows := list(self._read(query, name)):
                del rows[0]["number"]
                return SessionAssignment(**rows[0])
        return None

    def was_changed(self, key: str) -> bool:
        """Whether a treatment has ever acted on the session."""
        return bool(self._read("SELECT 1 FROM totals WHERE session = ? AND actions > 0", key))

    def assign(self, names: Sequence[str], draw: SessionAssignment) -> SessionAssignment:
        """The session that `find` gives, or else `draw`. Names that are new are tied to it for good."""
        with self._writing() as db:
            if not (found := self.find(names)):
                self._settle_cap(db)
                row = draw.model_dump(mode="json", exclude={"version"})
                marks = ", ".join("?" * len(row))
                db.execute(f"INSERT INTO sessions ({', '.join(row)}) VALUES ({marks})", [*row.values()])
            found = found or draw
            db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", [(name, found.key) for name in names])
            return found

    def append(self, entry: Entry) -> None:
        added = dict.fromkeys(_ADDED, 0) | dict(entry) | {"seen": entry.at.timestamp(), "unbounded": 0}
        with self._writing() as db:
            db.execute("INSERT INTO entries VALUES (?)", [entry.model_dump_json(exclude_none=True)])
            if (call := entry.call) and call.state == "sent":
                unfinished = call.id, entry.session, call.upper_usd, entry.unbounded
                db.execute("INSERT INTO flights VALUES (?, ?, ?, ?)", unfinished)
            elif call:
                db.execute("DELETE FROM flights WHERE call = ?", [call.id])
                added |= {"cost_usd": call.known_usd, "upper_usd": call.upper_usd}
                added |= {"unpriced": call.cost_usd is None, "unbounded": entry.unbounded}
            elif entry.unbounded:
                added |= {"unpriced": 1, "unbounded": 1}
            db.execute(_ADD, added)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _read(self, query: str, *values: object) -> list[Json]:
        if not self.exists:
            return []
        with self._trouble(), closing(sqlite3.connect(self._file, timeout=_WAIT_S)) as db:
            if not self._version(db):
                return []
            cursor = db.execute(query, values)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which keeps other writers out. For one thread at a time."""
        with self._trouble():
            db = self._writer = self._writer or self._open()
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db

    def _open(self) -> sqlite3.Connection:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.exists:
            # Made aside, since two processes that both switch a file to WAL do not wait for each other.
            draft = self.path / f".holdout.{secrets.token_hex(8)}"
            draft.touch(0o600)
            try:
                with closing(sqlite3.connect(draft)) as new:
                    tables = "".join(f"CREATE TABLE {table};" for table in _TABLES)
                    new.executescript(f"BEGIN; {tables} PRAGMA user_version = 1; COMMIT;")
                    new.execute("PRAGMA journal_mode = WAL")
                with suppress(FileExistsError):
                    os.link(draft, self._file)
            finally:
                draft.unlink()
        db = sqlite3.connect(self._file, timeout=_WAIT_S, isolation_level=None, check_same_thread=False)
        self._version(db)
        db.execute("PRAGMA synchronous = NORMAL")
        return db

    def _version(self, db: sqlite3.Connection) -> int:
        if (version := int(db.execute("PRAGMA user_version").fetchone()[0])) > 1:
            raise InputError(f"{self._file} has schema {version}, which this release cannot read. Upgrade.")
        return version

    @contextmanager
    def _trouble(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise OSError(f"{self._file}: {error}") from None
