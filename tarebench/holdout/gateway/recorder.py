"""The session recorder, which draws arms and keeps records without ever failing a request."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

from tarebench.core.errors import InputError
from tarebench.gateway.meter import label
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.store import Entry, Holdout, SessionAssignment

MAX_WAITING = 20_000
"""Records kept in memory while the store cannot be written."""
_PAUSE_S = 10
_STORE_ERRORS = (OSError, InputError)


class SessionRecorder:
    """The writer of a live gateway's sessions and calls to the holdout store.

    Under a wrap, every id that is new joins the wrap's session. An id that is known keeps its own.
    """

    def __init__(
        self,
        store: Holdout,
        rate: float,
        treatment: str,
        say: Callable[[str], None],
        wrap_id: str | None = None,
        project: str = "",
    ) -> None:
        self.treatment = treatment
        self.say_once = lru_cache(maxsize=256)(say)
        self.joined: dict[str, SessionAssignment] = {}
        """The sessions that this wrap has served."""
        self._store, self._rate, self._say = store, rate, say
        self._wrap_id, self._project = wrap_id, project
        self._assigned: dict[tuple[str, ...], SessionAssignment] = {}
        self._labelled: set[tuple[str, ...]] = set()
        self._waiting: deque[Callable[[], object]] = deque()
        self._retry_at = 0.0
        self._lost = 0
        self._without_id: SessionAssignment | None = None
        self._thread = ThreadPoolExecutor(1)

    async def session(self, ask: ClientRequest) -> SessionAssignment:
        return await asyncio.wrap_future(self._thread.submit(self._session, ask))

    async def unrandomised(self) -> SessionAssignment:
        return await asyncio.wrap_future(self._thread.submit(self._unrandomised))

    async def was_changed(self, session: SessionAssignment) -> bool:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._store.was_changed, session.key))
        except _STORE_ERRORS:
            return True

    async def note(self, session: SessionAssignment, **fields: Any) -> None:
        """Returns once the entry would outlive a kill, unless the store is failing."""
        await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._note, session, **fields)))

    def note_joined(self, **fields: Any) -> None:
        for session in list(self.joined.values()):
            self._thread.submit(self._note, session, **fields).result()

    def close(self) -> None:
        self._thread.shutdown()
        self._flush()
        if lost := self._lost + len(self._waiting):
            self._say(f"{lost:,} records could not be written, so `tarebench ab` lacks their cost.")
        self._store.close()

    def _session(self, incoming: ClientRequest) -> SessionAssignment:
        ids = tuple(filter(None, (incoming.session_id, self._wrap_id)))
        if not ids:
            self.say_once(
                "A request named no session, so it cannot be given an arm. Such requests pass unchanged, and "
                "are left out of the comparison. Send the header x-tarebench-session, or use wrap."
            )
            return self._unrandomised()
        try:
            names = tuple(map(self._store.hashed, ids))
        except OSError as error:
            self.say_once(f"The secret cannot be read ({error.strerror}), so requests pass unchanged.")
            return self._unrandomised()
        if names not in self._assigned:
            if len(self._assigned) >= 4096:
                self._labelled.discard(oldest := next(iter(self._assigned)))
                del self._assigned[oldest]
            self._assigned[names] = self._assign(names, incoming)
        session = self._assigned[names]
        if names not in self._labelled and incoming.request and not incoming.aside:
            # From the first turn, before a treatment can change it. A side request names another model.
            self._labelled.add(names)
            self._note(
                session, model=label(incoming.request["model"]), project=self._project_of(incoming) or None
            )
        return session

    def _project_of(self, incoming: ClientRequest) -> str:
        project = self._project or incoming.project
        return project and self._store.hashed(f"project {project}")

    def _assign(self, names: tuple[str, ...], incoming: ClientRequest) -> SessionAssignment:
        session = SessionAssignment(
            key=names[0],
            arm="holdout" if int(names[0][:13], 16) / 16**13 < self._rate else "treated",
            holdout_rate=self._rate,
            started_at=datetime.now(UTC),
            client=incoming.client,
            project=self._project_of(incoming),
            treatment=self.treatment,
            wrapped=bool(self._wrap_id),
        )
        try:
            self._flush()
            session = self._store.assign(names, session)
        except _STORE_ERRORS:
            session = next(iter(self.joined.values()), session)
            with suppress(*_STORE_ERRORS):
                session = self._store.find(names) or session
            self._write(partial(self._store.assign, names, session))
        if session.arm == "treated" and session.treatment != self.treatment:
            self.say_once(
                f"A session that began under {session.treatment} now gets {self.treatment}. `tarebench ab` "
                "counts all of it under the first, so give the same --arm when you resume or nest."
            )
        if session.key in self.joined:
            return session
        if session.arm == "holdout":
            which = "This session" if self._wrap_id else f"Session {session.key[:8]}"
            self._say(f"{which} is held out: its requests pass unchanged.")
        if self._wrap_id:
            self.joined[session.key] = session
            self._note(session, wraps=1)
        return session

    def _unrandomised(self) -> SessionAssignment:
        """One row for all that has no session. Its rate of 1 says that no draw was made."""
        if not self._without_id:
            key, now = secrets.token_hex(16), datetime.now(UTC)
            self._without_id = SessionAssignment(
                key=key, arm="holdout", holdout_rate=1, started_at=now, treatment=self.treatment
            )
            self._write(partial(self._store.assign, [key], self._without_id))
        return self._without_id

    def _note(self, session: SessionAssignment, **fields: Any) -> None:
        self._write(partial(self._store.append, Entry(session=session.key, at=datetime.now(UTC), **fields)))

    def _write(self, write: Callable[[], object]) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append(write)
        else:
            self._lost += 1
        # A store that is locked makes each try slow, so it is not tried for every request.
        if time.monotonic() >= self._retry_at:
            self._flush()

    def _flush(self) -> None:
        try:
            while self._waiting:
                self._waiting[0]()
                self._waiting.popleft()
        except _STORE_ERRORS as error:
            self._retry_at = time.monotonic() + _PAUSE_S
            self.say_once(f"The records cannot be written ({error}). Work goes on, and they wait in memory.")
