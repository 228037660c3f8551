"""One long-lived channel to a supervising shell, which runs each command in a fresh child."""

import io
import re
import secrets
import selectors
import shlex
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO, TypeVar

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.sandbox.streams import Output

# The supervisor only ever waits for its next line, so it sees the end of its input at once when the
# driver dies, and takes its command with it. With job control, each command gets a process group.
# `cat` keeps a child that escaped the group from writing into a later command's output. It is the
# supervisor's own child, so that `stop` waits for it: a killed process can still finish a write.
# Its own folder has a dot name, so that `rm -rf /tmp/*` spares it.
# It traps no signal but to ignore it, since a container's first process gets only those that it traps.
# If children that escaped have used up the container's processes, it could not fork, so it ends them all.
_SUPERVISOR = r"""
exec 2>/dev/null
set -m
trap '' PIPE INT
export TAREBENCH_STATE=$(mktemp -d "${TMPDIR:-/tmp}/.tarebench.XXXXXX")
start() {
  make_room
  [ -d "$TAREBENCH_STATE" ] || mkdir -p "$TAREBENCH_STATE"
  printf '%s:' "$1"
  { printf %s "$2" >"$TAREBENCH_STATE/command"
    if [ "$3" = 0 ]; then : >"$TAREBENCH_STATE/input"
    else head -c "$3" | { cat >"$TAREBENCH_STATE/input" || cat >/dev/null; }; fi; } 2>&1
  ( trap - PIPE INT
    exec cat < <(
      bash -c 'eval "$(<"$TAREBENCH_STATE/command")"' <"$TAREBENCH_STATE/input" 2>&1
      printf '%s=%03d' "$1" $?) ) &
  job=$!
}
probe() { kill -0 "$job" || printf '%s=137' "$1"; }
stop() { [ -z "$job" ] || kill -9 -- "-$job"; wait; job=; }
make_room() {
  [ "$$" = 1 ] || return
  set -- /proc/[0-9]*/task/*
  [ "$#" -lt $((pids - 8)) ] || kill -9 -1
}
[ -z "$cleanup" ] || trap 'stop; eval "$cleanup"' EXIT
"""
_PROBE_SECONDS = 0.25
_ANSWER_SECONDS = 120
_PIECE_BYTES = 1 << 18

T = TypeVar("T")
Input = bytes | IO[bytes]
"""A command's standard input. A file is sent whole, a piece at a time."""


@dataclass(frozen=True)
class Result:
    """A command's exit status and output."""

    status: int | None
    """None if the command ran out of time."""
    output: bytes
    """Standard output and error together. Past the cap, the middle is replaced by a notice."""
    cut: bool = False

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")


def _patiently(step: Callable[[], T]) -> T:
    """Repeat a step that times out. One long timeout of the socket's would count a pause of this process."""
    deadline = monotonic() + _ANSWER_SECONDS
    while True:
        try:
            return step()
        except TimeoutError:
            if monotonic() >= deadline:
                raise


class Shell:
    """The client of the supervisor on `channel`. Docker frames its output; a local process does not."""

    def __init__(self, channel: socket.socket, *, framed: bool, cleanup: str = "", pids: int = 0) -> None:
        """A container gives its limit of `pids`, and a local process the command that cleans up after it."""
        self._channel = channel
        self._output = Output() if framed else None
        self._lock = threading.Lock()
        channel.settimeout(_PROBE_SECONDS)
        self._send(f"cleanup={shlex.quote(cleanup)} pids={pids}{_SUPERVISOR}".encode())

    def run(self, command: str, *, timeout: float, cap: int, stdin: Input = b"") -> Result:
        mark = secrets.token_hex(12)
        quoted = shlex.quote(command.replace("\0", ""))
        file = io.BytesIO(stdin) if isinstance(stdin, bytes) else stdin
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        with self._lock, selectors.DefaultSelector() as selector:
            self._send(f"start {mark} {quoted} {size}\n".encode(errors="replace"))
            while piece := file.read(_PIECE_BYTES):
                self._send(piece)
            selector.register(self._channel, selectors.EVENT_READ)
            result = self._collect(selector, mark, timeout, cap)
            self._send(b"stop\n")
        return result

    def _skip_to(self, marker: bytes) -> bytes:
        seen = b""
        while marker not in seen:
            seen = seen[-len(marker) :] + self._receive()
        return seen.partition(marker)[2]

    def _collect(self, selector: selectors.BaseSelector, mark: str, timeout: float, cap: int) -> Result:
        pending = self._skip_to(f"{mark}:".encode())
        end = re.compile(rf"{mark}=(\d\d\d)".encode())
        held = len(mark) + 4
        deadline = monotonic() + timeout
        probed = monotonic()
        kept, lost, status = bytearray(), 0, None
        while True:
            now = monotonic()
            if match := end.search(pending):
                status, pending = int(match[1]), pending[: match.start()]
            done = match is not None or now >= deadline
            keep = 0 if done else min(held, len(pending))
            kept += pending[: len(pending) - keep]
            pending = pending[len(pending) - keep :]
            if (extra := len(kept) - cap) > 0:
                del kept[cap // 2 : cap // 2 + extra]
                lost += extra
            if done:
                break
            if selector.select(min(_PROBE_SECONDS, deadline - now)):
                pending += self._receive()
            elif now - probed > _PROBE_SECONDS:
                # A command that killed its own parent prints no end mark.
                self._send(f"probe {mark}\n".encode())
                probed = now
        if lost:
            kept[cap // 2 : cap // 2] = f"\n[… {lost} bytes left out …]\n".encode()
        return Result(status, bytes(kept), cut=lost > 0)

    def _send(self, data: bytes) -> None:
        try:
            while data:
                data = data[_patiently(partial(self._channel.send, data)) :]
        except OSError as error:
            raise Fault(Ending.ENGINE_FAULT, f"the sandbox stopped listening: {error}") from None

    def _receive(self) -> bytes:
        try:
            data = _patiently(partial(self._channel.recv, _PIECE_BYTES))
        except OSError as error:
            raise Fault(Ending.ENGINE_FAULT, f"the sandbox stopped answering: {error}") from None
        if not data:
            raise Fault(Ending.ENGINE_FAULT, "the sandbox ended while it was in use")
        return self._output.feed(data) if self._output else data

    def close(self) -> None:
        """End the supervisor. Safe from another thread, where it aborts a running command."""
        try:
            self._channel.shutdown(socket.SHUT_RDWR)
        except OSError:
            return
