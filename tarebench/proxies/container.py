"""A trial's proxy, in a container with no network, between two reverse proxies that see what it changed."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import aiohttp
from aiohttp import web

from tarebench.agent import Assignment
from tarebench.agent.command import KIT
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.kit import Kit
from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.core.task import Task
from tarebench.interventions.programs import Proxy
from tarebench.network.headers import (
    CHANGED_HEADER,
    SENT_HEADER,
    THREAD_HEADER,
    has_left,
    is_call,
    thread_of,
    wire_of,
)
from tarebench.network.reverse_proxy import ReverseProxy
from tarebench.proxies.matching import PendingRequests, ProxiedRequest
from tarebench.proxies.starting import NotStarted, exited, start
from tarebench.sandbox import Sandboxes
from tarebench.sandbox.base import Mount
from tarebench.sandbox.bridge import API_URL, RELAY, bridge
from tarebench.sandbox.process import Process
from tarebench.wire import DEFAULT_WIRE

PORT = 18788
UNKNOWN_THREAD = f"{MAIN_THREAD}:unknown"


def kits(proxy: Proxy) -> tuple[Kit | None, Kit | None]:
    """The image that it runs in, and the files that are mounted there."""
    image = Kit(image=proxy.image, build=proxy.build, version=proxy.version)
    return image if image.sources else None, Kit(files=proxy.files) if proxy.files else None


@contextmanager
def serving(proxy: Proxy, sandboxes: Sandboxes, folder: Path, job: Assignment) -> Iterator[Path]:
    """The socket that reaches `job.socket` through the proxy. `folder` is private, and this proxy's.

    Requests are recorded in `job.trace` as they enter, so only the proxy nearest the agent is given one.
    """
    image, files = kits(proxy)
    mounts = [RELAY, *([Mount(KIT, files)] if files else [])]
    place = Task(id="proxy", prompt="", digest="", workdir="/tmp", image=image and sandboxes.kit_image(image))
    inner = folder / "in.sock"
    with (
        _Exit(folder / "api.sock", job, proxy) as exit,
        sandboxes.open(place, mounts) as sandbox,
        bridge(sandbox.attach, exit.socket, (inner, PORT)),
    ):
        process = _ContainerProcess(sandbox)
        try:
            start(proxy, process, PORT, {"KIT": KIT, "UPSTREAM": API_URL, DEFAULT_WIRE.key_env: job.token})
        except NotStarted as error:
            # No request has reached it, so this is not the arm's doing. Scored, it would look like a saving.
            raise Fault(Ending.ENGINE_FAULT, f"the proxy {error}") from None
        with _Entry(folder / "entry.sock", inner, exit, process) as entry:
            yield entry.socket
        if entry.fault:
            raise entry.fault
        entry.check_alive()


class _ContainerProcess(Process):
    """A `ProxyProcess` in a container."""

    def start(self, script: str) -> None:
        super().start(f'cd "$HOME"\n{script}')

    def last_output(self) -> str:
        return self.read("err", 1000).strip() or self.read("out", 1000).strip()


def _read(http: web.Request, body: bytes) -> tuple[ProxiedRequest, Json | None]:
    """The request to match, and its JSON if that is valid."""
    wire = wire_of(http)
    thread, version = thread_of(http), http.headers.get(wire.version_header)
    try:
        request = wire.parse(body)
    except ValueError:
        return ProxiedRequest(thread, body, [], version=version), None
    # Spacing, the order of keys and of features, and other headers change nothing that is billed.
    content = request, wire.features(http.headers)
    return ProxiedRequest(thread, content, wire.turns(request), wire.max_output(request), version), request


class _Entry(ReverseProxy):
    """The socket through which requests go into the proxy."""

    def __init__(self, socket: Path, inner: Path, exit: "_Exit", process: _ContainerProcess) -> None:
        super().__init__(socket, inner, exit.job.token, exit.job.over)
        self.fault: Fault | None = None
        self._job, self._proxy, self._pending, self._process = exit.job, exit.proxy, exit.pending, process

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        if not is_call(http):
            return await self.forward(http, body)
        request, parsed = _read(http, body)
        thread = request.owner = request.owner or MAIN_THREAD
        request.from_proxy = CHANGED_HEADER in http.headers
        if self._job.trace and parsed:
            request.trace_id = self._job.trace.sent(thread, parsed, wire_of(http))
        elif (earlier := http.headers.get(SENT_HEADER, "")).isdecimal():
            request.trace_id = int(earlier)  # From the exit of the proxy before this one.
        with self._pending.holding(request):
            response = await self.forward(http, body, {THREAD_HEADER: thread}, self._read_claim)
        request.abandoned = has_left(http) and not response.prepared
        if response.prepared and not request.followed:
            self._proxy.acted(secrets.token_hex(8))  # It answered by itself: from a cache, or with an error.
        return response

    def _read_claim(self, reply: aiohttp.ClientResponse) -> None:
        with suppress(ValueError):
            if abs(saved := float(reply.headers.get(self._proxy.saved_header or "", ""))) < 1e12:
                self._job.claims["tokens_saved"] = self._job.claims.get("tokens_saved", 0) + saved

    async def unreachable(self) -> None:
        try:
            await asyncio.to_thread(self.check_alive, 0.5)
        except Fault as fault:
            self.fault = fault

    def check_alive(self, wait: float = 0) -> None:
        time.sleep(wait)  # A dying program closes its connections before its exit is seen.
        if how := exited(self._process):
            self._job.tool_crashed(f"the proxy {how}")


class _Exit(ReverseProxy):
    """The socket through which the proxy's calls come out."""

    def __init__(self, socket: Path, job: Assignment, proxy: Proxy) -> None:
        super().__init__(socket, job.socket, job.token, job.over)
        self.job, self.proxy, self.pending = job, proxy, PendingRequests()

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        if not is_call(http):
            return await self.forward(http, body)
        call, _ = _read(http, body)
        same, causes, original = self.pending.match(call)

        def on_reply(reply: aiohttp.ClientResponse) -> None:
            if reply.status == 200 and (waiting := [each for each in same if not each.served]):
                (original if original in waiting else waiting[0]).served = True
            elif same and (reply.status == 200 or (reply.status == 400 and call.version != same[0].version)):
                self.proxy.acted(secrets.token_hex(8))

        def unwanted() -> bool:
            return bool(causes) and all(each.abandoned for each in causes)

        # If the proxy dropped the thread's header, the causes may still agree on one.
        threads = {each.owner for each in causes if each.owner}
        extra = {THREAD_HEADER: call.owner or (threads.pop() if len(threads) == 1 else UNKNOWN_THREAD)}
        if original and original.trace_id is not None:
            extra[SENT_HEADER] = str(original.trace_id)
        if not same:
            # Counted before any answer, so that whatever comes of this request is the arm's.
            self.proxy.acted(secrets.token_hex(8))
        if not same or (original and original.from_proxy):
            extra[CHANGED_HEADER] = "1"
        return await self.forward(http, body, extra, on_reply, unwanted)
