"""Connections between this machine and a container's loopback, all carried over one stream of the engine's.

The other end is /agents/relay/relay.pl. A frame is a letter, a connection's id and a number:

    L  Listen on the port `number`. The relay answers with L.
    O  A new connection, with an odd id from the relay, or with an even id to the relay's port `number`.
    D  `number` bytes of the connection follow.
    A  `number` more bytes were passed on. At most a window is unacknowledged, so a slow reader holds up only
       its own connection.
    E  The sender will send no more data.
    S  The sender can pass on no more data.

Nothing from the container is trusted. It names no address, and what it can make us hold is bounded.
"""

import itertools
import selectors
import socket
import ssl
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.kit import Kit
from tarebench.sandbox.base import Mount
from tarebench.sandbox.streams import Output, Stream

RELAY = Mount("/.tarebench/relay", Kit(build="shipped:relay"))
PORT = 18787
API_URL = f"http://127.0.0.1:{PORT}"

_FRAME = struct.Struct(">cII")
_WINDOW = 1 << 18
_PIECE = 1 << 16
_MOST_CONNECTIONS = 512
_START_SECONDS = 120
_NOT_YET = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)
_READ, _WRITE = selectors.EVENT_READ, selectors.EVENT_WRITE

Connect = Callable[[], socket.socket]


def connect_unix(path: Path | str) -> socket.socket:
    opened = socket.socket(socket.AF_UNIX)
    try:
        opened.connect(str(path))
    except OSError:
        opened.close()
        raise
    return opened


@contextmanager
def bridge(
    attach: Callable[[str], Stream], outward: Connect | Path, inward: tuple[Path, int] | None = None
) -> Iterator[None]:
    """Make `PORT` in a container that mounts `RELAY` lead to `outward`, and nowhere else.

    `inward` is a socket to create on this machine, and the container's port that it leads to.
    """
    with ExitStack() as stack:
        stream = stack.enter_context(closing(attach(f"{RELAY.target}/relay")))
        connect = partial(connect_unix, outward) if isinstance(outward, Path) else outward
        carrier = stack.enter_context(closing(_Carrier(stream.channel, connect)))
        if inward:
            carrier.listen(*inward)
        carrier.start()
        yield
        # A relay that a signal ended was killed from inside. Anything else must not count against the arm.
        if carrier.lost and (stream.status() or 0) <= 128:
            raise Fault(Ending.ENGINE_FAULT, f"the connection to the sandbox broke: {carrier.lost}")


class _BadFrame(Exception):
    """Something in the container has written into the relay's output."""


@dataclass
class _Connection:
    socket: socket.socket
    credit: int = _WINDOW
    pending: bytearray = field(default_factory=bytearray)
    written: int = 0
    """Passed on, and not yet acknowledged."""
    reading: bool = True
    writing: bool = True
    ended: bool = False


class _Carrier:
    """This machine's end. One thread does all of it, as a TLS socket cannot be shared by two."""

    def __init__(self, channel: socket.socket, connect: Connect) -> None:
        self.lost = ""
        """Why the stream ended before we closed it."""
        self._channel, self._connect = channel, connect
        self._output = Output()
        # The relay is silent until it is asked, since the SDK drops what arrives along with the headers.
        self._in, self._out = bytearray(), bytearray(_FRAME.pack(b"L", 0, PORT))
        self._connections: dict[int, _Connection] = {}
        self._ids = itertools.count(2, 2)
        self._listener: socket.socket | None = None
        self._port = 0
        self._selector = selectors.DefaultSelector()
        self._closed, self._closer = socket.socketpair()
        self._listening = False
        self._settled = threading.Event()
        self._thread = threading.Thread(target=self._run, name="bridge", daemon=True)

    def listen(self, path: Path, port: int) -> None:
        self._listener, self._port = socket.socket(socket.AF_UNIX), port
        self._listener.bind(str(path))
        self._listener.listen(_MOST_CONNECTIONS)
        self._listener.setblocking(False)

    def start(self) -> None:
        self._channel.setblocking(False)
        self._thread.start()
        deadline = monotonic() + _START_SECONDS
        while not self._settled.wait(0.5) and monotonic() < deadline:
            pass
        if not self._listening:
            said = (self._output.errors + self._in[:1000]).decode(errors="replace").strip()
            raise Fault(Ending.ENGINE_FAULT, f"the sandbox's relay did not start: {said or 'no answer'}")

    def close(self) -> None:
        self._closer.close()
        if self._thread.is_alive():
            self._thread.join()
        self._release()
        self._closed.close()
        self._selector.close()

    def _release(self) -> None:
        for connection in self._connections.values():
            connection.socket.close()
        if self._listener:
            self._listener.close()

    def _run(self) -> None:
        try:
            while self._closed not in (readable := self._wait()):
                self._step(readable)
        except _BadFrame:
            with suppress(OSError):
                self._channel.shutdown(socket.SHUT_RDWR)
        except (OSError, EOFError) as error:
            self.lost = str(error)
        finally:
            self._release()
            self._settled.set()

    def _wait(self) -> set[object]:
        self._watch(self._closed, True, False)
        self._watch(self._channel, True, bool(self._out))
        if self._listener:
            self._watch(self._listener, len(self._connections) < _MOST_CONNECTIONS, False)
        for each in self._connections.values():
            wanted = each.reading and each.credit >= _PIECE and len(self._out) < _WINDOW
            self._watch(each.socket, wanted, bool(each.pending))
        return {key.fileobj for key, events in self._selector.select() if events & _READ}

    def _watch(self, watched: socket.socket, read: bool, write: bool) -> None:
        events, known = _READ * read | _WRITE * write, watched.fileno() in self._selector.get_map()
        if events:
            (self._selector.modify if known else self._selector.register)(watched, events)
        elif known:
            self._selector.unregister(watched)

    def _step(self, readable: set[object]) -> None:
        if self._channel in readable:
            with suppress(*_NOT_YET):
                self._receive()
        if self._listener and self._listener in readable:
            with suppress(BlockingIOError, ConnectionAbortedError):
                self._add(number := next(self._ids), self._listener.accept()[0])
                self._frame(b"O", number, self._port)
        for number, connection in list(self._connections.items()):
            if connection.reading and connection.socket in readable:
                self._read(number, connection)
            self._write(number, connection)
            if not connection.reading and not connection.writing:
                self._watch(connection.socket, False, False)
                self._connections.pop(number).socket.close()
        if self._out:
            with suppress(*_NOT_YET):
                del self._out[: self._channel.send(self._out)]

    def _frame(self, kind: bytes, number: int, value: int = 0) -> None:
        self._out += _FRAME.pack(kind, number, value)

    def _add(self, number: int, opened: socket.socket) -> None:
        opened.setblocking(False)
        self._connections[number] = _Connection(opened)

    def _receive(self) -> None:
        if not (data := self._channel.recv(_WINDOW)):
            raise EOFError("the engine closed it")
        self._in += self._output.feed(data)
        while len(self._in) >= _FRAME.size:
            kind, number, value = _FRAME.unpack_from(self._in)
            size = value if kind == b"D" else 0
            if kind not in b"LODAES" or size > _PIECE or len(self._out) > _MOST_CONNECTIONS * _WINDOW:
                raise _BadFrame
            if len(self._in) < (end := _FRAME.size + size):
                break
            self._handle(kind, number, value, self._in[_FRAME.size : end])
            del self._in[:end]

    def _handle(self, kind: bytes, number: int, value: int, data: bytearray) -> None:
        if kind == b"L":
            self._listening = True
            self._settled.set()
        elif kind == b"O":
            self._open(number)
        elif not (connection := self._connections.get(number)):
            return
        elif kind == b"D" and connection.writing:
            connection.pending += data
            if len(connection.pending) > _WINDOW:
                raise _BadFrame
        elif kind == b"A":
            connection.credit += value
        elif kind == b"E":
            connection.ended = True
        elif kind == b"S":
            self._stop_reading(number, connection)

    def _open(self, number: int) -> None:
        if number % 2 == 0 or number in self._connections:
            raise _BadFrame
        if len(self._connections) < _MOST_CONNECTIONS:
            with suppress(ConnectionError, FileNotFoundError):
                self._add(number, self._connect())
                return
        self._frame(b"S", number)
        self._frame(b"E", number)

    def _read(self, number: int, connection: _Connection) -> None:
        try:
            # Always a whole piece. The rest of a TLS record would wait where `select` cannot see it.
            data = connection.socket.recv(_PIECE)
        except _NOT_YET:
            return
        except OSError:
            data = b""
        if data:
            connection.credit -= len(data)
            self._frame(b"D", number, len(data))
            self._out += data
        else:
            self._stop_reading(number, connection)

    def _stop_reading(self, number: int, connection: _Connection) -> None:
        if connection.reading:
            connection.reading = False
            self._frame(b"E", number)

    def _write(self, number: int, connection: _Connection) -> None:
        try:
            if connection.pending:
                size = connection.socket.send(connection.pending)
                del connection.pending[:size]
                connection.written += size
            if connection.written >= _WINDOW // 2:
                self._frame(b"A", number, connection.written)
                connection.written = 0
            if connection.writing and connection.ended and not connection.pending:
                connection.writing = False
                # A TLS socket's own method would also stop decrypting what is still to come.
                socket.socket.shutdown(connection.socket, socket.SHUT_WR)
        except _NOT_YET:
            return
        except OSError:
            connection.pending.clear()
            connection.writing = False
            self._frame(b"S", number)
