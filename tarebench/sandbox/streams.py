"""The standard input and output of a process in a container, as the engine carries them over one socket."""

import socket
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_HEADER = struct.Struct(">BxxxI")
_STDOUT, _STDERR = 1, 2
_KEPT_ERROR_BYTES = 1000


def socket_of(attached: Any) -> socket.socket:
    """The socket in what the SDK returns for an attached stream, which differs by transport."""
    channel: socket.socket = getattr(attached, "_sock", attached)
    return channel


def framed(output: bytes) -> bytes:
    """A piece of standard output, as the engine would send it."""
    return _HEADER.pack(_STDOUT, len(output)) + output


class Output:
    """Takes the engine's frames off a process's output."""

    def __init__(self) -> None:
        self.errors = b""
        """The end of its standard error."""
        self._unread = b""

    def feed(self, data: bytes) -> bytes:
        """The standard output that `data` completes."""
        self._unread += data
        payload, start = [], 0
        while len(self._unread) - start >= _HEADER.size:
            source, size = _HEADER.unpack_from(self._unread, start)
            stop = start + _HEADER.size + size
            if stop > len(self._unread):
                break
            if source == _STDERR:
                self.errors = (self.errors + self._unread[stop - size : stop])[-_KEPT_ERROR_BYTES:]
            else:
                payload.append(self._unread[stop - size : stop])
            start = stop
        self._unread = self._unread[start:]
        return b"".join(payload)


@dataclass(frozen=True)
class Stream:
    """A process in a container, with a connection to the engine of its own."""

    channel: socket.socket
    status: Callable[[], int | None]
    """Its exit status, or None while it runs."""
    close: Callable[[], None]
