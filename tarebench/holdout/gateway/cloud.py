"""Live work whose client speaks to Bedrock or Vertex. Its calls are read and treated as Messages requests."""

import asyncio
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import aiohttp
from aiohttp import web
from multidict import CIMultiDict
from yarl import URL

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.gateway import exchange
from tarebench.gateway.client import Client
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.providers import bedrock_stream
from tarebench.providers.base import Unreachable
from tarebench.providers.bedrock import BedrockProvider
from tarebench.providers.cloud import Cloud, CloudCall
from tarebench.wire import DEFAULT_WIRE, MAX_REQUEST_BYTES, encode
from tarebench.wire.sse import MALFORMED, Splitter

OUTER_CLOUD = "TAREBENCH_OUTER_CLOUD"
"""For a nested wrap: where the outer one sends a cloud's calls, if not to the cloud's own address."""


@dataclass(frozen=True)
class LiveCloud:
    """A cloud, served under a path that others on this machine cannot guess, since the gateway may sign."""

    provider: Cloud
    real: bool = False
    prefix: str = field(default_factory=lambda: f"/{secrets.token_hex(16)}", repr=False)

    def environment(self, url: str) -> dict[str, str]:
        """The variables that send Claude Code to the gateway at `url`."""
        outer = {OUTER_CLOUD: self.provider.base_url} if self.provider.base_url else {}
        return {self.provider.switch_env: "1", self.provider.base_url_env: url + self.prefix} | outer

    def serves(self, http: web.Request) -> bool:
        start = http.rel_url.raw_path[: len(self.prefix) + 1]
        return secrets.compare_digest(start.encode(errors="replace"), f"{self.prefix}/".encode())

    def call(self, http: web.Request) -> CloudCall | None:
        return self.provider.call_at(http.path.removeprefix(self.prefix)) if http.method == "POST" else None

    async def read(self, http: web.Request) -> bytes:
        """The whole body, which a signature covers. No cloud takes a larger one."""
        return await http.clone(client_max_size=MAX_REQUEST_BYTES).read()

    def parse(self, http: web.Request, body: bytes) -> Json:
        """Empty if the body cannot be read as a Messages request."""
        with suppress(*MALFORMED):
            if call := self.call(http):
                in_path = {"model": call.model} | ({"stream": True} if call.stream else {})
                return DEFAULT_WIRE.parse(encode(json.loads(body) | in_path))
        return {}

    def client(self, http: web.Request) -> Client:
        return _FramedClient(http) if self._framed else Client(http)

    async def onward(
        self, http: web.Request, headers: Mapping[str, str], body: bytes
    ) -> tuple[URL, dict[str, str]]:
        """Raises InputError if the request cannot be signed."""
        path = http.rel_url.raw_path_qs.removeprefix(self.prefix)
        lower = {name.lower(): value for name, value in headers.items()}
        url, sent = await asyncio.to_thread(self.provider.onward, http.method, path, lower, body)
        return URL(url, encoded=True), sent

    async def post(
        self,
        session: aiohttp.ClientSession,
        http: web.Request,
        headers: Mapping[str, str],
        body: bytes,
        reply: Reply,
        relay: Relay,
    ) -> None:
        """The client gets an error as the cloud wrote it. Only the meter reads it in the Messages form."""
        try:
            url, headers = await self.onward(http, headers, body)
        except InputError as error:
            reply.error = {"type": "unreachable", "message": str(error)}
            if not isinstance(error, Unreachable):  # A client would try a 502 again for minutes.
                reply.status, reply.received, reply.own_error = 403, True, True
                reply.fields = {"content-type": "application/json"}
                reply.body += encode({"message": f"tarebench did not send this request: {error}"})
            return
        unframe = self.provider.unframe if self._framed else exchange.unframed
        await exchange.post(session, url, headers, body, reply, relay, unframe, to_the_end=True)
        reply.restate(self.provider.read_error)

    @property
    def _framed(self) -> bool:
        return isinstance(self.provider, BedrockProvider)


class _FramedClient(Client):
    """A client that takes its stream in Bedrock's frames."""

    def __init__(self, http: web.Request) -> None:
        super().__init__(http)
        self._splitter = Splitter()

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        await super().relay(reply, b"".join(map(bedrock_stream.frame, self._splitter.feed(chunk))))

    def _headers(self, reply: Reply) -> Mapping[str, str]:
        headers = CIMultiDict(super()._headers(reply))
        if headers.get("content-type", "").startswith("text/event-stream"):
            headers["content-type"] = bedrock_stream.CONTENT_TYPE
        return headers
