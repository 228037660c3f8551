"""The SWE-bench grading program, as a child process or a container, and the connection to it."""

import itertools
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Any

from docker.types import LogConfig

from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.sandbox.bridge import PORT, RELAY, bridge
from tarebench.sandbox.connection import Engine
from tarebench.sandbox.docker import DockerSandboxes, engine_faults
from tarebench.sandbox.streams import Output, socket_of

FOLDER = shipped("graders", "swebench")
_START_SECONDS = 300
# A list of what may pass, because a provider's key can have any name.
_INHERITED = (
    *("PATH", "HOME", "TMPDIR", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "SSH_AUTH_SOCK"),
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"),
)


class GraderProcess:
    """A connection that several threads share. The program ends when `channel` closes."""

    def __init__(self, channel: socket.socket, output: Iterator[bytes]) -> None:
        self._channel = channel
        self._ids = itertools.count(1)
        self._sending = threading.Lock()
        self._waiting: dict[int, Future[Json]] = {0: Future()}
        self._said = ""
        self.running = True
        self._reader = threading.Thread(target=self._read, args=(output,), daemon=True)
        self._reader.start()
        self._wait(0, _START_SECONDS)

    def ask(self, request: Json, seconds: float) -> Json:
        with self._sending:
            number = next(self._ids)
            self._waiting[number] = Future()
            try:
                self._channel.sendall(json.dumps({"id": number, **request}).encode() + b"\n")
            except OSError:
                self.running = False
        return self._wait(number, seconds)

    def _wait(self, number: int, seconds: float) -> Json:
        waiting, deadline = self._waiting[number], monotonic() + seconds
        try:
            while self.running and not waiting.done() and monotonic() < deadline:
                wait([waiting], timeout=0.5)
            if (self.running or waiting.done()) and (reply := waiting.result(0)):
                return reply
            raise Fault(Ending.GRADER_FAULT, f"the SWE-bench grading program ended. {self._said}".strip())
        except TimeoutError:
            self.close()
            raise Fault(Ending.GRADER_FAULT, "the SWE-bench grading program stopped answering") from None
        finally:
            del self._waiting[number]

    def _read(self, output: Iterator[bytes]) -> None:
        unread = b""
        try:
            for chunk in output:
                *lines, unread = (unread + chunk).split(b"\n")
                for line in lines:
                    if not line.startswith(b'{"id":'):
                        self._said = line.decode(errors="replace")[:500]
                    elif waiting := self._waiting.get((reply := json.loads(line))["id"]):
                        waiting.set_result(reply)
        except OSError as error:
            self._said = str(error)
        finally:
            self.running = False
            for waiting in list(self._waiting.values()):
                if not waiting.done():
                    waiting.set_result({})

    def close(self) -> None:
        """End the program and its containers. Whoever is waiting gets a Fault."""
        self.running = False
        for how in (socket.SHUT_WR, socket.SHUT_RDWR):
            with suppress(OSError):
                self._channel.shutdown(how)
            self._reader.join(30)


def in_process(engine: Engine) -> GraderProcess:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    ours, theirs = socket.socketpair()
    with theirs:
        # In a session of its own, Ctrl-C does not end it before it has removed its containers.
        process = subprocess.Popen(
            [sys.executable, "-X", "utf8", FOLDER / "serve.py"],
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            stderr=theirs.fileno(),
            env={"PATH": os.defpath} | inherited | engine.environment(),
            start_new_session=True,
        )

    def output() -> Iterator[bytes]:
        with process, ours:
            try:
                yield from iter(lambda: ours.recv(1 << 18), b"")
            finally:
                process.kill()

    return GraderProcess(ours, output())


def in_container(sandboxes: DockerSandboxes, image: str) -> GraderProcess:
    """The program reaches the engine over a bridge, and waits for an empty line that says it is there."""
    with engine_faults(), ExitStack() as starting:
        program = sandboxes.client.images.get(image).attrs["Config"]["Entrypoint"]
        container = sandboxes.client.containers.create(
            image,
            entrypoint=["bash", "-c", 'read && exec "$@"', "bash", *program],
            environment={"DOCKER_HOST": f"tcp://127.0.0.1:{PORT}"},
            use_config_proxy=False,
            mounts=[sandboxes.mount(RELAY, image)],
            stdin_open=True,
            auto_remove=True,
            log_config=LogConfig(type="none"),
            **sandboxes.confinement(),
        )
        stream: Any = container.attach_socket(params={"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        starting.enter_context(closing(stream._response))
        container.start()
        starting.enter_context(bridge(partial(sandboxes.attach, str(container.id)), sandboxes.engine.connect))
        channel = socket_of(stream)
        channel.settimeout(None)
        channel.sendall(b"\n")
        running = starting.pop_all()

    def output() -> Iterator[bytes]:
        # The SDK's own reader polls before each read, and so waits for ever on what TLS has already received.
        frames = Output()
        # The bridge breaks when the container ends, which GraderProcess reports by itself.
        with suppress(Fault), running:
            yield from map(frames.feed, iter(lambda: channel.recv(1 << 18), b""))
        yield frames.errors

    return GraderProcess(channel, output())
