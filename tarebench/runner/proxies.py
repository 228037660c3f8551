"""A third-party proxy, in a container with no network, between two taps that see what it changed."""

import asyncio
import secrets
import shlex
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from aiohttp import web
from pydantic_core import from_json

from tarebench.agent import Assignment
from tarebench.agent.command import KIT
from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.kit import Kit
from tarebench.core.models import digest
from tarebench.core.records import MAIN_THREAD
from tarebench.core.task import Task
from tarebench.interventions.programs import Proxy
from tarebench.network.headers import CHANGED_HEADER, THREAD_HEADER, has_left, thread_of
from tarebench.network.reverse_proxy import ReverseProxy
from tarebench.sandbox import Sandboxes
from tarebench.sandbox.base import Mount
from tarebench.sandbox.process import API_URL, JOIN_API, RELAY, SOCKETS, Process

PORT = 18788
UNKNOWN_THREAD = f"{MAIN_THREAD}:unknown"
_OUTBOX = "/.tarebench/outbox"
_LISTEN = (
    f"{RELAY.target}/socat UNIX-LISTEN:{_OUTBOX}/in.sock,fork,mode=666,backlog=128 "
    f"TCP:127.0.0.1:{PORT},nodelay &"
)


def kits(proxy: Proxy) -> tuple[Kit | None, Kit | None]:
    """The image that it runs in, and the files that are mounted there."""
    image = Kit(image=proxy.image, build=proxy.build, version=proxy.version)
    return image if image.sources else None, Kit(files=proxy.files) if proxy.files else None


@contextmanager
def serving(proxy: Proxy, sandboxes: Sandboxes, folder: Path, job: Assignment) -> Iterator[Path]:
    """The socket that reaches `job.socket` through the proxy. `folder` is private, and this proxy's."""
    for name, mode in (("sockets", 0o755), ("outbox", 0o777)):
        (folder / name).mkdir(parents=True)
        (folder / name).chmod(mode)
    image, files = kits(proxy)
    mounts = [RELAY, Mount(SOCKETS, folder / "sockets"), Mount(_OUTBOX, folder / "outbox", writable=True)]
    mounts += [Mount(KIT, files)] if files else []
    place = Task(id="proxy", prompt="", digest="", workdir="/tmp", image=image and sandboxes.kit_image(image))
    flights: list[_Flight] = []
    with _Exit(folder / "sockets/api.sock", job, proxy, flights), sandboxes.open(place, mounts) as sandbox:
        process = Process(sandbox)
        given = {"KIT": KIT, "PORT": PORT, "UPSTREAM": API_URL, "ANTHROPIC_API_KEY": job.token}
        process.start(f'{JOIN_API}{_LISTEN}\ncd "$HOME"\n{proxy.script(given)}')
        _await_health(proxy, process)
        # Moved out of the proxy's reach before it is trusted: a link there could name any socket of the host.
        inner = (folder / "outbox/in.sock").rename(folder / "in.sock")
        if not stat.S_ISSOCK(inner.lstat().st_mode):
            raise Fault(Ending.ENGINE_FAULT, "the proxy's socket was replaced")
        with _Entry(folder / "entry.sock", inner, job, proxy, flights, process) as entry:
            yield entry.socket
        if entry.fault:
            raise entry.fault
        entry.check_alive()


def _await_health(proxy: Proxy, process: Process) -> None:
    probe = f"[ -S {_OUTBOX}/in.sock ] && exec 3<>/dev/tcp/127.0.0.1/{PORT}"
    if proxy.health:
        ask = f"GET {proxy.health} HTTP/1.0\r\nHost: 127.0.0.1:{PORT}\r\n\r\n"
        probe += f' && printf %s {shlex.quote(ask)} >&3 && read -t 5 -r _ status _ <&3 && [ "$status" = 200 ]'
    deadline = monotonic() + proxy.start_s
    while not process.ask(f"{probe} && echo ready"):
        if (status := process.status()) is not None or monotonic() > deadline:
            how = (
                f"was not ready within {proxy.start_s:g} s"
                if status is None
                else f"exited with status {status}"
            )
            # No request has reached it, so this is not the arm's doing. Scored, it would look like a saving.
            raise Fault(Ending.ENGINE_FAULT, f"the proxy {how}: {_last_words(process)}")
        time.sleep(0.1)


def _last_words(process: Process) -> str:
    return process.read("err", 1000).strip() or process.read("out", 1000).strip() or "it printed nothing"


@dataclass(eq=False)
class _Flight:
    """A request that has gone into the proxy, and is not answered yet."""

    content: str
    opening: str
    thread: str
    version: str | None
    abandoned: bool = False
    """The agent left before it was answered."""
    passed: bool = False
    """The gateway answered this very request."""
    followed: bool = False
    """The gateway was asked something on its behalf."""


def _flight(http: web.Request, body: bytes) -> _Flight:
    """Spacing, the order of keys and of betas, and other headers change nothing that is billed."""
    betas = sorted(filter(None, http.headers.get("anthropic-beta", "").replace(" ", "").split(",")))
    try:
        request = from_json(body)
        content, opening = digest([request, betas]), digest(request["messages"][0])
    except (ValueError, LookupError, TypeError):
        content = opening = digest(body.hex())
    return _Flight(content, opening, thread_of(http) or MAIN_THREAD, http.headers.get("anthropic-version"))


def _is_call(http: web.Request) -> bool:
    return (http.method, http.path) == ("POST", "/v1/messages")


class _Entry(ReverseProxy):
    def __init__(
        self,
        socket: Path,
        inner: Path,
        job: Assignment,
        proxy: Proxy,
        flights: list[_Flight],
        process: Process,
    ) -> None:
        super().__init__(socket, inner, job.token, job.over)
        self.fault: Fault | None = None
        self._job, self._proxy, self._flights, self._process = job, proxy, flights, process

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        if not _is_call(http):
            return await self.forward(http, body)
        flight = _flight(http, body)
        self._flights.append(flight)
        try:
            response = await self.forward(http, body, {THREAD_HEADER: flight.thread}, self._read_claim)
        finally:
            self._flights.remove(flight)
        flight.abandoned = has_left(http) and not response.prepared
        if response.prepared and not flight.followed:
            self._proxy.acted(secrets.token_hex(8))  # It answered by itself: from a cache, or with an error.
        return response

    def _read_claim(self, answer: aiohttp.ClientResponse) -> None:
        with suppress(ValueError):
            if abs(saved := float(answer.headers.get(self._proxy.saved_header or "", ""))) < 1e12:
                self._job.claims["tokens_saved"] = self._job.claims.get("tokens_saved", 0) + saved

    async def unreachable(self) -> None:
        try:
            await asyncio.to_thread(self.check_alive, 0.5)
        except Fault as fault:
            self.fault = fault

    def check_alive(self, wait: float = 0) -> None:
        time.sleep(wait)  # A dying program closes its connections before its exit is seen.
        if (status := self._process.status()) is not None:
            self._job.tool_crashed(f"the proxy exited with status {status}: {_last_words(self._process)}")


class _Exit(ReverseProxy):
    def __init__(self, socket: Path, job: Assignment, proxy: Proxy, flights: list[_Flight]) -> None:
        super().__init__(socket, job.socket, job.token, job.over)
        self._proxy, self._flights = proxy, flights

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        if not _is_call(http):
            return await self.forward(http, body)
        seen, named, flights = _flight(http, body), thread_of(http), list(self._flights)
        same = [flight for flight in flights if flight.content == seen.content and not flight.passed]
        # If the proxy dropped the thread's header, the request that this one stands for may still be plain.
        causes = (
            [flight for flight in flights if flight.thread == named]
            or same
            or [flight for flight in flights if flight.opening == seen.opening]
            or flights
        )
        threads = {flight.thread for flight in causes}
        for flight in [*causes, *same]:
            flight.followed = True

        def answered(answer: aiohttp.ClientResponse) -> None:
            if answer.status == 200 and (waiting := [flight for flight in same if not flight.passed]):
                waiting[0].passed = True
            elif same and (
                answer.status == 200 or (answer.status == 400 and seen.version != same[0].version)
            ):
                self._proxy.acted(secrets.token_hex(8))

        def unwanted() -> bool:
            return bool(causes) and all(flight.abandoned for flight in causes)

        thread = named or (threads.pop() if len(threads) == 1 else UNKNOWN_THREAD)
        extra = {THREAD_HEADER: thread}
        if not same:
            # Counted before any answer, so that whatever comes of this request is the arm's.
            self._proxy.acted(secrets.token_hex(8))
            extra[CHANGED_HEADER] = "1"
        return await self.forward(http, body, extra, answered, unwanted)
