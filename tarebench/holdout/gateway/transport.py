"""The HTTP handling of the live gateway, which changes no byte of what it carries."""

from collections.abc import Mapping

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import CIMultiDict
from yarl import URL

from tarebench.core.errors import InputError
from tarebench.holdout.gateway.cloud import LiveCloud
from tarebench.network.forwarding import forward, hang_up
from tarebench.network.headers import end_to_end, error_reply, wire_of

_OURS = {"x-tarebench-session", "x-tarebench-project", "x-tarebench-thread", "x-tarebench-for"}
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def application(handle: Handler) -> web.Application:
    """An application that takes any path and any size, leaves bodies as they came, and refuses web pages."""

    async def guarded(http: web.Request) -> web.StreamResponse:
        if _from_a_page(http):
            return error_reply(
                403, "permission_error", "tarebench serves this machine's programs, and no web page."
            )
        return await handle(http)

    app = web.Application(client_max_size=0, handler_args={"auto_decompress": False})
    app.router.add_route("*", "/{path:.*}", guarded)
    return app


def _from_a_page(http: web.Request) -> bool:
    """A browser names the page's origin, or its host if that name was pointed at this machine."""
    try:
        local = URL(f"http://{http.headers.get('host', 'localhost')}").host in _LOOPBACK
    except ValueError:
        return True
    return not local or "origin" in http.headers or "sec-fetch-site" in http.headers


def outgoing(http: web.Request) -> CIMultiDict[str]:
    """A model call's headers. The meter has to read the reply, so it is asked for uncompressed."""
    headers = end_to_end(http.headers, *_OURS)
    headers["accept-encoding"] = "identity"
    return headers


async def pipe(session: aiohttp.ClientSession, base: str, http: web.Request) -> web.StreamResponse:
    """Pass on a request that is no model call."""
    body = http.content if http.body_exists else None
    return await _pass_on(session, base, http, end_to_end(http.headers, *_OURS), body)


async def pipe_to_cloud(
    session: aiohttp.ClientSession, cloud: LiveCloud, http: web.Request
) -> web.StreamResponse:
    try:
        body = await cloud.read(http)
        url, headers = await cloud.onward(http, end_to_end(http.headers, *_OURS), body)
    except (InputError, ConnectionError) as error:
        return error_reply(502, "api_error", f"tarebench did not send this request: {error}")
    return await _pass_on(session, url, http, headers, body or None)


async def _pass_on(
    session: aiohttp.ClientSession,
    base: str | URL,
    http: web.Request,
    headers: Mapping[str, str],
    body: bytes | aiohttp.StreamReader | None,
) -> web.StreamResponse:
    response = web.StreamResponse()
    try:
        await forward(session, base, http, response, headers, body)
    except (aiohttp.ClientError, OSError) as trouble:
        if not response.prepared:
            return error_reply(
                502, "api_error", f"tarebench got no answer from {base}: {trouble}", wire_of(http)
            )
        hang_up(http)
    return response
