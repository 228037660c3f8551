"""The HTTP server that a user's everyday agent takes for the provider."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from aiohttp import web

from tarebench.core.kinds import Spec
from tarebench.core.prices import Catalog
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import connect
from tarebench.holdout.gateway import transport
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.cloud import LiveCloud
from tarebench.holdout.gateway.live_policy import LivePolicy, LiveUpstream
from tarebench.holdout.gateway.proxy_chain import ProxyChain
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.gateway.treatment import Treatment
from tarebench.network.headers import error_reply, is_call, wire_of
from tarebench.network.server import Server
from tarebench.wire import WIRES, wire_for

DRAIN_S = 5
"""How long a stop waits for calls in flight, so that their cost is known."""
_PATHS_KEPT = 1000
_FREE_PATHS = tuple(path.removeprefix("/v1") for wire in WIRES for path in wire.free_paths)


@dataclass(frozen=True)
class Plan:
    """The settings of a live gateway."""

    upstream: str
    catalog: Catalog
    real: bool = False
    http_proxy: str | None = None
    interventions: tuple[Spec, ...] = ()
    """Those that act on requests."""
    via: str | None = None
    """A proxy that treated requests pass first. It must forward to the gateway's `meter_url`."""
    meter_port: int = 0
    cloud: LiveCloud | None = None


class LiveGateway(Server):
    """The gateway for live work. It holds no key: the client's own credentials pass through.

    >>> with LiveGateway(Plan(upstream, catalog), SessionRecorder(store, 0.05, "plain", print)) as gateway:
    ...     Anthropic(base_url=gateway.url, default_headers={"x-tarebench-session": "1"}).messages.create(...)
    """

    meter_url: str

    def __init__(self, plan: Plan, book: SessionRecorder, port: int = 0) -> None:
        super().__init__(port=port)
        self.app = transport.application(partial(self._handle, self._serve))
        self.app.cleanup_ctx.append(self._connect)
        self.app.on_shutdown.append(self._drain)
        self.unmetered: Counter[str] = Counter()
        """The number of POSTs to each path that is neither a model call's nor known to be free."""
        self._plan, self._recorder = plan, book
        self._proxy_chain: ProxyChain | None = None
        self._handling: set[asyncio.Task[object]] = set()

    @property
    def cloud_environment(self) -> dict[str, str]:
        """The variables that send Claude Code here, if it is to use Bedrock or Vertex."""
        return self._plan.cloud.environment(self.url) if self._plan.cloud else {}

    def drain(self) -> None:
        self.wait_for(self._drain(self.app))

    async def _connect(self, _: web.Application) -> AsyncIterator[None]:
        plan, recorder = self._plan, self._recorder
        async with (
            connect(plan.http_proxy, transparent=True) as self._http,
            connect(transparent=True) as direct,
        ):
            self._upstream = LiveUpstream(self._http, plan.upstream, plan.real, plan.catalog, recorder)
            self._treatment = Treatment(plan.interventions, self._upstream)
            if not plan.via:
                yield
                return
            self._proxy_chain = ProxyChain(direct, plan.via, self._treatment, recorder)
            meter = web.AppRunner(
                transport.application(partial(self._handle, self._proxy_chain.meter)), access_log=None
            )
            await meter.setup()
            try:
                await web.TCPSite(meter, "127.0.0.1", plan.meter_port).start()
                self.meter_url = f"http://127.0.0.1:{meter.addresses[0][1]}"
                yield
            finally:
                await meter.cleanup()

    async def _drain(self, _: web.Application) -> None:
        if self._handling and (late := (await asyncio.wait(self._handling, timeout=DRAIN_S))[1]):
            for task in late:
                task.cancel()
            await asyncio.wait(late)

    async def _handle(
        self, serve: Callable[[ClientRequest], Awaitable[web.StreamResponse]], http: web.Request
    ) -> web.StreamResponse:
        task = asyncio.current_task()
        assert task
        self._handling.add(task)
        try:
            cloud = self._plan.cloud if self._plan.cloud and self._plan.cloud.serves(http) else None
            if not (cloud.call(http) if cloud else is_call(http)):
                return await self._pass_on(http, cloud)
            try:
                incoming = await ClientRequest.read(http, cloud)
            except (ConnectionError, web.RequestPayloadError):
                return error_reply(400, "invalid_request_error", "The request broke off.")
            return await serve(incoming)
        finally:
            self._handling.discard(task)

    async def _pass_on(self, http: web.Request, cloud: LiveCloud | None) -> web.StreamResponse:
        if wire_for(http.path) and http.headers.get("upgrade", "").lower() == "websocket":
            # On this status Codex turns to HTTP at once.
            return error_reply(426, "invalid_request_error", "tarebench meters only HTTP.", wire_of(http))
        path = http.rel_url.raw_path.removeprefix(cloud.prefix if cloud else "")[:200]
        has_room = path in self.unmetered or len(self.unmetered) < _PATHS_KEPT
        if http.method == "POST" and not (path.endswith(_FREE_PATHS) or "/count-tokens" in path) and has_room:
            self.unmetered[path] += 1
        if cloud:
            return await transport.pipe_to_cloud(self._http, cloud, http)
        return await transport.pipe(self._http, self._plan.upstream, http)

    async def _serve(self, incoming: ClientRequest) -> web.StreamResponse:
        session = await self._recorder.session(incoming)
        client = incoming.cloud.client(incoming.http) if incoming.cloud else Client(incoming.http)
        if session.arm == "holdout" or not incoming.request:
            reply = await LivePolicy(self._upstream, session, incoming, client).send(incoming.request)
        else:
            reply = await (self._proxy_chain or self._treatment).send(session, incoming, client)
        if counts := incoming.counts(reply, left=client.left):
            await self._recorder.note(session, **counts)
        return client.response(reply)
