"""Which Docker engine to use, chosen as the `docker` command chooses it, and how to reach it."""

import atexit
import os
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from docker import DockerClient
from docker.constants import MINIMUM_DOCKER_API_VERSION
from docker.context import ContextAPI
from docker.context.config import get_current_context_name
from docker.errors import TLSParameterError
from docker.tls import TLSConfig
from docker.utils import kwargs_from_env, parse_host

from tarebench.core.errors import InputError
from tarebench.sandbox.bridge import connect_unix

_UNIX = "http+unix://"


@dataclass(frozen=True)
class Engine:
    """An engine's address. Nothing has been sent to it yet."""

    host: str
    chosen_by: str
    tls: TLSConfig | None = None

    def __str__(self) -> str:
        return f"{self.host} ({self.chosen_by})"

    @property
    def url(self) -> str:
        """The address to connect to, which for ssh is a socket of this process's."""
        return f"unix://{_tunnel(self.host)}" if self.host.startswith("ssh://") else self.host

    def client(self, timeout: int) -> DockerClient:
        def speaking(version: str) -> DockerClient:
            made = DockerClient(self.url, version, timeout, self.tls or False, max_pool_size=128)
            # REQUESTS_CA_BUNDLE would replace the engine's own authority, and streams cannot pass HTTP_PROXY.
            made.api.trust_env = False
            return made

        with closing(speaking(MINIMUM_DOCKER_API_VERSION)) as asking:
            return speaking(asking.api.version(api_version=False)["ApiVersion"])

    def connect(self) -> socket.socket:
        """A plain connection to the engine's API."""
        url = str(parse_host(self.url, tls=bool(self.tls)))
        if url.startswith(_UNIX):
            return connect_unix(url.removeprefix(_UNIX))
        address = urlsplit(url)
        opened = socket.create_connection((address.hostname, address.port), timeout=60)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self.tls:
            return opened
        context = ssl.create_default_context(cafile=self.tls.ca_cert)
        if not self.tls.verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if self.tls.cert:
            context.load_cert_chain(*self.tls.cert)
        return context.wrap_socket(opened, server_hostname=address.hostname)

    def environment(self) -> dict[str, str]:
        """What a child process needs, beside our own Docker variables, to reach this engine."""
        return {} if self.url == self.host else {"DOCKER_HOST": self.url}


def find_engine() -> Engine:
    """DOCKER_HOST, else DOCKER_CONTEXT, else the context of `docker context use`."""
    if host := os.environ.get("DOCKER_HOST"):
        return Engine(host, "from DOCKER_HOST", None if host.startswith("ssh://") else _tls())
    name = os.environ.get("DOCKER_CONTEXT") or get_current_context_name()
    try:
        context = ContextAPI.get_context(name)
    except Exception as error:  # The SDK raises no narrower class.
        raise InputError(f"The Docker context {name!r} cannot be read: {error}") from None
    # The SDK would quietly use the default engine.
    if not context or not context.Host:
        raise InputError(f"There is no Docker context {name!r}. See `docker context ls`.")
    return Engine(context.Host, f"the context {name}", context.TLSConfig)


def _tls() -> TLSConfig | None:
    try:
        found: TLSConfig | None = kwargs_from_env().get("tls")
    except TLSParameterError:
        raise InputError(
            "The Docker engine's cert.pem, key.pem or ca.pem is not in DOCKER_CERT_PATH."
        ) from None
    return found


@cache
def _tunnel(host: str) -> Path:
    """A socket whose connections each run ssh, as the `docker` command does, so that its config applies."""
    if not shutil.which("ssh"):
        raise InputError(f"The Docker engine at {host} needs ssh on PATH.")
    address = urlsplit(host)
    remote = ["docker", *([f"--host=unix://{address.path}"] if address.path.strip("/") else [])]
    command = ["ssh", "-T", "-o", "BatchMode=yes", "--", f"ssh://{address.netloc}", *remote]
    # Under /tmp, because a socket's path must be short.
    folder = tempfile.mkdtemp(prefix="tarebench-", dir="/tmp")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path := f"{folder}/engine.sock")
    listener.listen(128)

    def serve() -> None:
        while True:
            with listener.accept()[0] as connection:
                # In a session of its own, it outlasts a Ctrl-C, after which containers are still removed.
                child = subprocess.Popen(
                    [*command, "system", "dial-stdio"],
                    stdin=connection.fileno(),
                    stdout=connection.fileno(),
                    start_new_session=True,
                )
            threading.Thread(target=child.wait, daemon=True).start()

    threading.Thread(target=serve, name="ssh", daemon=True).start()
    return Path(path)
