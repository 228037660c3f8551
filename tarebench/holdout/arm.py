"""Setting up a holdout on live work: the arm, the upstream, and any proxy that runs on this machine."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import yaml

from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped
from tarebench.core.kinds import Spec
from tarebench.core.kit import locate
from tarebench.core.models import Json, digest
from tarebench.holdout.gateway import LiveGateway, Plan, SessionRecorder
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.interventions.programs import Instructions, Proxy

# Our end of standard input closes however we end, and that ends the proxy's whole group.
_LEASH = "exec 3<&0 </dev/null; { read -u 3; kill 0; } >/dev/null 2>&1 &\n"


def read_choice(group: str, name: str, folders: tuple[Path, ...]) -> Json:
    """One file of a conf group. Composing a whole experiment would only slow the start."""
    paths = [path for conf in (shipped("conf"), *folders) for path in conf.glob(f"{group}/*.yaml")]
    found = [path for path in paths if path.stem == name]
    if not found:
        raise InputError(f"Unknown {group} {name!r}. {suggest(name, {path.stem for path in paths})}")
    if len(found) > 1:
        raise InputError(f"{found[-1]} has the name of a file that tarebench ships. Rename yours.")
    try:
        data = yaml.safe_load(found[0].read_bytes())
        if "${" in str(data):
            from omegaconf import OmegaConf

            data = OmegaConf.to_container(OmegaConf.create(data), resolve=True)
    except Exception as error:  # OmegaConf's errors have no base that can be named without importing it.
        raise InputError(f"Cannot read {found[0]}: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{found[0]} must hold keys and their values.")
    return {str(key): value for key, value in data.items()}


@dataclass(frozen=True)
class LiveArm:
    label: str
    """Its name, and a hash of its settings, so that an edited arm is another treatment."""
    interventions: tuple[Spec, ...]
    proxy: Proxy | None

    @classmethod
    def load(cls, name: str, folders: tuple[Path, ...], via: str | None) -> "LiveArm":
        written, where = read_choice("arm", name, folders), f"The arm {name}"
        specs = written.pop("interventions", None) or []
        if written:
            raise InputError(f"{where} sets {min(written)}. On live work an arm has only interventions.")
        if not isinstance(specs, list) or not all(isinstance(spec, dict) for spec in specs):
            raise InputError(f"{where}: write interventions as a list, as in [{{kind: truncate}}].")
        parts = [INTERVENTIONS.build(spec, where) for spec in specs]
        for part in parts:
            if isinstance(part, Instructions) or not isinstance(part, RequestIntervention | Proxy):
                raise InputError(
                    f"{where} has a {part.kind!r}, which acts inside the agent. On live work an arm can "
                    "rewrite requests, or be a proxy."
                )
            part.check()
        proxies = [part for part in parts if isinstance(part, Proxy)]
        if len(proxies) + bool(via) > 1:
            raise InputError("On live work there can be one proxy: in the arm, or at --via.")
        settings = digest([[part.model_dump(mode="json") for part in parts], via])[:6]
        return cls(
            f"{name}{'+proxy' * bool(via)}{f'@{settings}' * bool(parts or via)}",
            tuple(spec for spec, part in zip(specs, parts, strict=True) if not isinstance(part, Proxy)),
            next(iter(proxies), None),
        )


@contextmanager
def serving(plan: Plan, proxy: Proxy | None, book: SessionRecorder, port: int = 0) -> Iterator[LiveGateway]:
    # The proxy outlasts the gateway, which waits for the calls that are passing through it.
    with ExitStack() as later:
        if proxy:
            with socket.create_server(("127.0.0.1", 0)) as free:
                its_port = free.getsockname()[1]
            plan = replace(plan, via=f"http://127.0.0.1:{its_port}")
        with LiveGateway(plan, book, port) as gateway:
            if proxy:
                later.enter_context(_running(proxy, its_port, gateway.meter_url))
            yield gateway


def reaching(url: str) -> dict[str, str]:
    """The environment in which a program sends its model calls to `url`, past any HTTP proxy."""
    environment = os.environ | {"ANTHROPIC_BASE_URL": url}
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in os.environ):
        direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        direct = direct if direct == "*" else ",".join(filter(None, (direct, "127.0.0.1")))
        environment |= dict.fromkeys(("no_proxy", "NO_PROXY"), direct)
    return environment


@contextmanager
def _running(proxy: Proxy, port: int, meter: str) -> Iterator[None]:
    """Its command, on this machine. An image or a build is for trials, and is not used."""
    given: Json = {"PORT": port, "UPSTREAM": meter}
    if proxy.files:
        given["KIT"] = files if (files := locate(proxy.files)).is_dir() else files.parent
    process = subprocess.Popen(
        ["bash", "-c", _LEASH + proxy.script(given)],
        env=reaching(meter),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # Ctrl-C is meant for the agent.
    )
    assert process.stdin and process.stdout
    said: deque[bytes] = deque(maxlen=5)  # It may print prompts, so this is never stored.
    reader = threading.Thread(target=said.extend, args=[process.stdout], daemon=True)
    reader.start()
    try:
        deadline = time.monotonic() + proxy.start_s
        while not _ready(port, proxy.health):
            if (status := process.poll()) is not None or time.monotonic() > deadline:
                reader.join(0.5)
                how = f"was not ready in {proxy.start_s:g} s" if status is None else f"exited with {status}"
                words = b"".join(list(said)).decode(errors="replace").strip()[-1000:]
                raise InputError(f"The arm's proxy {how}. It must be installed on this machine. {words}")
            time.sleep(0.05)
        yield
    finally:
        process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _ready(port: int, health: str | None) -> bool:
    with (
        suppress(OSError, HTTPException),
        closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection,
    ):
        connection.connect()
        if not health:
            return True
        connection.request("GET", health)
        return connection.getresponse().status == 200
    return False
