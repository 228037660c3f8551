"""The one forwarder: it sends a request on to another server, and streams the reply back unchanged."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import aiohttp
from aiohttp import web
from yarl import URL

from tarebench.network.headers import end_to_end, has_left
from tarebench.wire import join_url

OnReply = Callable[[aiohttp.ClientResponse], None]


def address(base: str, http: web.Request) -> URL:
    """The request's path and query, as they were written, at another server."""
    return URL(join_url(base, http.rel_url.raw_path_qs), encoded=True)


def hang_up(http: web.Request) -> None:
    """Close the connection, so that the client does not take a part of a reply for the whole."""
    if http.transport:
        http.transport.close()


async def forward(
    session: aiohttp.ClientSession,
    base: str | URL,
    http: web.Request,
    response: web.StreamResponse,
    headers: Mapping[str, str],
    body: bytes | aiohttp.StreamReader | None,
    *,
    on_reply: OnReply | None = None,
    to_the_end: bool = False,
) -> None:
    """Send `http` to `base`, and write the reply into `response`. It raises only if that server fails.

    A URL as `base` is the whole address. `to_the_end` reads the whole reply even after the client has left.
    """
    async with session.request(
        http.method,
        base if isinstance(base, URL) else address(base, http),
        headers=headers,
        data=body,
        allow_redirects=False,
        auto_decompress=False,
        skip_auto_headers=["accept-encoding"],
    ) as reply:
        if on_reply:
            on_reply(reply)
        response.set_status(reply.status)
        response.headers.extend(end_to_end(reply.headers))
        # A client that has left is no fault of the server's.
        with suppress(ConnectionError):
            await response.prepare(http)
        async for chunk in reply.content.iter_any():
            with suppress(ConnectionError):
                await response.write(chunk)
            if has_left(http) and not to_the_end:
                return
