"""A trial's part in a coupled run: the control leads, and another arm follows or runs apart."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.models import Json
from tarebench.core.records import ApartReason, Call, Outcome
from tarebench.gateway import Gateway
from tarebench.gateway.coupling.follower import Follower
from tarebench.gateway.coupling.leader import LeaderPolicy, Workspace
from tarebench.gateway.coupling.policy import FollowerPolicy
from tarebench.gateway.coupling.recording import Recording, read_recording
from tarebench.runner.agent_run import AgentRun
from tarebench.sandbox import changes
from tarebench.setup.coupling import apart_reason
from tarebench.store import Run

Take = Callable[[], bytes | None]


class StateDiffersError(Exception):
    """The control's commands did not rebuild its state. Nothing of the attempt has been paid for or kept."""


class Role:
    """The part of a trial that has no other to heed."""

    skipped_s = 0.0
    """The time that the trial did not spend, because the control had."""

    def __init__(self, append_trace: Callable[[bytes], object]) -> None:
        self._append_trace = append_trace

    def append_trace(self, lines: bytes) -> None:
        self._append_trace(lines)

    def do(self, agent_run: AgentRun, take: Take) -> tuple[Json, bytes]:
        """See `AgentRun.do`."""
        return agent_run.do(take)


class Lead(Role):
    def do(self, agent_run: AgentRun, take: Take) -> tuple[Json, bytes]:
        workspace, session = _workspace(agent_run), agent_run.session
        agent_run.policy = partial(LeaderPolicy, workspace=workspace)
        done = agent_run.do(take)
        assert session.trace
        session.trace.note(tag=session.tag, workspace=workspace.now())
        return done


class Follow(Role):
    """Its trace is held back with its rows, until it is known that the attempt stands."""

    def __init__(
        self,
        append_trace: Callable[[bytes], object],
        gateway: Gateway,
        control: Outcome,
        recording: Recording,
    ) -> None:
        super().__init__(append_trace)
        self._gateway, self._control, self._recording = gateway, control, recording
        self._held: list[bytes] | None = []
        self._lock = threading.Lock()

    def append_trace(self, lines: bytes) -> None:
        with self._lock:
            if self._held is None:
                self._append_trace(lines)
            else:
                self._held.append(lines)

    def do(self, agent_run: AgentRun, take: Take) -> tuple[Json, bytes]:
        session, spawns = agent_run.session, agent_run.assignment.spawns
        follower = Follower(
            self._control, self._recording, session, spawns, _workspace(agent_run), self._keep
        )
        agent_run.policy = partial(FollowerPolicy, follower=follower)
        try:
            fields, patch = agent_run.do(take)
        except Fault as fault:
            if follower.state_differs and fault.ending == Ending.ENGINE_FAULT:
                raise StateDiffersError from None
            raise
        if not (coupling := follower.finish(fields["ending"])):
            raise StateDiffersError
        self.skipped_s = follower.skipped_s
        return fields | {"coupling": coupling}, patch

    def _keep(self, rows: list[Call]) -> None:
        self._gateway.ledger.share(rows)
        with self._lock:
            held, self._held = self._held, None
            if held:
                self._append_trace(b"".join(held))


def to_follow(run: Run, arm: str, control: Outcome | None) -> Recording | ApartReason:
    """The control's recording, or the reason that the arm runs apart."""
    manifest = run.manifest
    if reason := apart_reason(manifest.experiment, arm, manifest.suite.grader, manifest.provider):
        return reason
    if not control:
        return "control_lost"
    recording = None
    with suppress(FileNotFoundError):
        recording = read_recording(run.read(Run.artifact("traces", control.trial, control.attempt, "jsonl")))
    return recording if recording and recording.workspace else "no_trace"


def as_control(run: Run, outcome: Outcome, control: Outcome) -> Json:
    """The fields that a trial which never forked takes from its control, with the grader's log.

    It is not graded again, since a flaky test would then tell two equal trials apart.
    """
    with suppress(FileNotFoundError):
        log = run.read(Run.artifact("grades", control.trial, control.attempt, "log"))
        run.write(Run.artifact("grades", outcome.trial, outcome.attempt, "log"), log)
    names = ("ending", "solved", "detail", "flags", "reworked", "looked_unfinished", "seconds")
    return {name: getattr(control, name) for name in names}


def _workspace(agent_run: AgentRun) -> Workspace:
    sandbox = agent_run.assignment.sandbox
    return Workspace(sandbox.workdir, partial(changes.checksum, sandbox))
