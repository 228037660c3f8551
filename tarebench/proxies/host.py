"""A proxy on live work, which runs on this machine. An image or a build is for trials, and is not used."""

import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from tarebench.core.errors import InputError
from tarebench.core.kit import locate
from tarebench.core.models import Json
from tarebench.interventions.programs import Proxy
from tarebench.proxies.starting import NotStarted, start
from tarebench.wire import DEFAULT_WIRE

# Our end of standard input closes however we end, and that ends the proxy's whole group.
_EXIT_WITH_PARENT = "exec 3<&0 </dev/null; { read -u 3; kill 0; } >/dev/null 2>&1 &\n"


def environment_for(url: str) -> dict[str, str]:
    """The environment in which a program sends its model calls to `url`, past any HTTP proxy."""
    environment = os.environ | {DEFAULT_WIRE.base_url_env: url}
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        direct = direct if direct == "*" else ",".join(filter(None, (direct, "127.0.0.1")))
        environment |= dict.fromkeys(("no_proxy", "NO_PROXY"), direct)
    return environment


@contextmanager
def running(proxy: Proxy, port: int, upstream: str) -> Iterator[None]:
    variables: Json = {"UPSTREAM": upstream}
    if proxy.files:
        variables["KIT"] = files if (files := locate(proxy.files)).is_dir() else files.parent
    with closing(_HostProcess(environment_for(upstream))) as process:
        try:
            start(proxy, process, port, variables)
        except NotStarted as error:
            raise InputError(f"The arm's proxy must be installed on this machine. It {error}") from None
        yield


class _HostProcess:
    """A `ProxyProcess` on this machine."""

    def __init__(self, environment: dict[str, str]) -> None:
        self._environment = environment
        self._child: subprocess.Popen[bytes] | None = None
        self._lines: deque[bytes] = deque(maxlen=5)  # It may print prompts, so these are never stored.

    def start(self, script: str) -> None:
        self._child = subprocess.Popen(
            ["bash", "-c", _EXIT_WITH_PARENT + script],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is meant for the agent.
        )
        self._reader = threading.Thread(target=self._lines.extend, args=[self._child.stdout], daemon=True)
        self._reader.start()

    def status(self) -> int | None:
        return self._child.poll() if self._child else None

    def ask(self, command: str) -> str:
        # Without the user's environment, no start-up file can print into the answer.
        path = {"PATH": os.environ.get("PATH", os.defpath)}
        return subprocess.run(
            ["bash", "-c", command], env=path, input="", capture_output=True, text=True
        ).stdout

    def last_output(self) -> str:
        self._reader.join(0.5)
        return b"".join(list(self._lines)).decode(errors="replace").strip()[-1000:]

    def close(self) -> None:
        if not (child := self._child) or not child.stdin:
            return
        child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            child.wait(3)
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
