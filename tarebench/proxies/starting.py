"""Starting a proxy and waiting until it is ready, in a container or on this machine."""

import shlex
import time
from typing import Protocol

from tarebench.core.clock import monotonic
from tarebench.core.models import Json
from tarebench.interventions.programs import Proxy

_SILENT = "it printed nothing"


class NotStarted(Exception):
    """A proxy exited before it was ready, or took too long. The message follows the words "the proxy"."""


class ProxyProcess(Protocol):
    """The process that runs a proxy's command."""

    def start(self, script: str) -> None: ...

    def status(self) -> int | None:
        """The exit status, or None while it runs."""

    def ask(self, command: str) -> str:
        """The output of a bash command that runs on the same network as the proxy."""

    def last_output(self) -> str: ...


def start(proxy: Proxy, process: ProxyProcess, port: int, variables: Json) -> None:
    """Run the proxy's command, and return once it listens on `port` and its health path answers."""
    process.start(proxy.script({"PORT": port, **variables}))
    probe = f"exec 3<>/dev/tcp/127.0.0.1/{port}"
    if proxy.health:
        get = shlex.quote(f"GET {proxy.health} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n\r\n")
        probe += f' && printf %s {get} >&3 && read -t 5 -r _ status _ <&3 && [ "$status" = 200 ]'
    deadline = monotonic() + proxy.start_s
    while not process.ask(f"{probe} && echo ready"):
        if how := exited(process):
            raise NotStarted(how)
        if monotonic() > deadline:
            raise NotStarted(f"was not ready within {proxy.start_s:g} s: {process.last_output() or _SILENT}")
        time.sleep(0.05)


def exited(process: ProxyProcess) -> str | None:
    """How the proxy ended, or None while it runs."""
    status = process.status()
    return None if status is None else f"exited with status {status}: {process.last_output() or _SILENT}"
