"""The real relay in a real container, and this machine's end against frames that no relay sends."""

import hashlib
import os
import socket
import socketserver
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.task import Task
from tarebench.network.server import short_path
from tarebench.sandbox import Sandbox
from tarebench.sandbox.bridge import PORT, RELAY, bridge, connect_unix
from tarebench.sandbox.connection import find_engine
from tarebench.sandbox.docker import DockerSandboxes
from tarebench.sandbox.process import Process
from tarebench.sandbox.streams import Stream

OPEN = f"exec 3<>/dev/tcp/127.0.0.1/{PORT}"
ECHO = """exec python3 -c '
import shutil, socketserver
class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        shutil.copyfileobj(self.rfile, self.wfile)
socketserver.ThreadingTCPServer.request_queue_size = 64
socketserver.ThreadingTCPServer(("127.0.0.1", 9000), Echo).serve_forever()'"""


class Service(socketserver.StreamRequestHandler):
    """What the container's connections reach. The first line says what to do."""

    def handle(self):
        word, server = self.rfile.readline().strip(), self.server
        if word == b"flood":
            self.request.settimeout(1)
            with suppress(TimeoutError):
                while server.sent < 200 << 20:
                    server.sent += self.request.send(bytes(1 << 16))
            server.stalled.set()
        elif word == b"talk":
            self.wfile.write(b"first\n")
            self.wfile.write(self.rfile.readline().upper())
            self.rfile.read()
            server.left.set()
        else:
            self.wfile.write(word[::-1])


@pytest.fixture
def service(tmp_path):
    with (
        short_path(tmp_path) as folder,
        socketserver.ThreadingUnixStreamServer(str(folder / "out"), Service) as server,
    ):
        server.path, server.inward, server.daemon_threads = folder / "out", folder / "in", True
        server.sent, server.stalled, server.left = 0, threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def box(docker):
    with docker.open(Task(id="t", prompt="", digest=""), [RELAY]) as sandbox:
        yield sandbox


def ask(box, word):
    return box.run(f"{OPEN}; echo {word} >&3; cat <&3").text


def test_a_reply_is_streamed_and_a_client_that_leaves_is_seen(box, service):
    with bridge(box.attach, service.path):
        said = box.run(f"{OPEN}; echo talk >&3; read a <&3; echo after $a >&3; read b <&3; echo $b")
        assert said.text == "AFTER FIRST\n"
        assert service.left.wait(60)


def test_a_reader_that_stalls_holds_up_its_own_connection_only(box, service):
    with bridge(box.attach, service.path):
        (stalling := Process(box)).start(f"{OPEN}; echo flood >&3; sleep 300")
        assert service.stalled.wait(60)
        assert 0 < service.sent < 32 << 20
        assert ask(box, "abc") == "cba"
        stalling.stop()


def test_many_large_exchanges_at_once_arrive_whole(box, service):
    def exchange(data):
        def send():
            client.sendall(data)
            client.shutdown(socket.SHUT_WR)

        with connect_unix(service.inward) as client, client.makefile("rb") as reply:
            threading.Thread(target=send).start()
            return hashlib.sha256(reply.read()).digest() == hashlib.sha256(data).digest()

    with bridge(box.attach, service.path, (service.inward, 9000)), ThreadPoolExecutor(20) as pool:
        with connect_unix(service.inward) as refused:
            assert refused.recv(1) == b""
        (server := Process(box)).start(ECHO)
        box.must("until (: </dev/tcp/127.0.0.1/9000) 2>/dev/null; do sleep 0.05; done")
        assert all(pool.map(exchange, [os.urandom(number * 60_001) for number in range(20)]))
        server.stop()


def test_a_broken_stream_is_the_engines_fault_and_a_killed_relay_is_not(box, service):
    with bridge(box.attach, service.path):
        box.run("kill -9 $(grep -ls 'relay[.]pl' /proc/[0-9]*/cmdline | cut -d/ -f3); sleep 0.5")
        assert "cba" not in ask(box, "abc")
    stream = box.attach(f"{RELAY.target}/relay")
    with pytest.raises(Fault) as raised, bridge(lambda _: stream, service.path):
        stream.channel.shutdown(socket.SHUT_RDWR)
        assert "cba" not in ask(box, "abc")
    assert raised.value.ending == Ending.ENGINE_FAULT
    with (
        pytest.raises(Fault, match=r"did not start: .*absent"),
        bridge(lambda _: box.attach("/absent"), service.path),
    ):
        pass


def test_a_plug_ins_sandbox_that_has_only_a_shell_is_bridged(box, service):
    released = Sandbox(box.shell, box.workdir, box.prelude, box.image, box.container)
    with bridge(released.attach, service.path):
        (client := Process(box)).start(f"{OPEN}; seq -s , 30000 >&3; cat <&3")
        while client.status() is None:
            time.sleep(0.3)
        assert client.read("out", 200_000) == ",".join(map(str, range(1, 30001)))[::-1]
    with (
        pytest.raises(Fault, match=r"did not start: .*absent"),
        bridge(lambda _: released.attach("/absent"), service.path),
    ):
        pass


def test_sandboxes_that_were_never_started_share_no_owner():
    assert DockerSandboxes(kind="docker").confinement() != DockerSandboxes(kind="docker").confinement()


def test_a_connection_may_lead_to_a_tls_socket(box, remote_engine):
    with bridge(box.attach, find_engine().connect):
        assert box.run(f"{OPEN}; printf 'GET /_ping HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3").text.endswith("\nOK")


def frame(kind, number=1, value=0):
    return struct.pack(">cII", kind, number, value) + bytes(value if kind == b"D" and value <= 1 << 16 else 0)


@contextmanager
def faked(connect):
    """A function that sends frames as a relay, and the socket that it reads."""
    ours, theirs = socket.socketpair()

    def send(data):
        theirs.sendall(struct.pack(">BxxxI", 1, len(data)) + data)

    send(frame(b"L"))
    theirs.settimeout(60)
    with theirs, bridge(lambda _: Stream(ours, lambda: None, ours.close), connect):
        assert theirs.recv(9) == frame(b"L", 0, PORT)
        yield send, theirs


@pytest.mark.parametrize(
    "frames",
    [
        [b"no frame at all"],
        [frame(b"D", value=1 << 31)],
        [frame(b"O", 2)],
        [frame(b"O"), frame(b"O")],
        [frame(b"O"), *[frame(b"D", value=1 << 16)] * 64],
    ],
    ids=["text", "huge", "our id", "id twice", "past the window"],
)
def test_bad_frames_end_the_bridge_and_are_not_the_engines_fault(frames):
    near, far = socket.socketpair()
    with near, far, faked(lambda: near) as (send, relay), suppress(ConnectionError):
        for data in frames:
            send(data)
        while relay.recv(1 << 16):
            pass


def test_connections_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr("tarebench.sandbox.bridge._MOST_CONNECTIONS", 1)
    near, far = socket.socketpair()
    with far, faked(lambda: near) as (send, relay):
        send(frame(b"O", 1) + frame(b"O", 3))
        assert relay.recv(18) == frame(b"S", 3) + frame(b"E", 3)
