"""One HTTP exchange with a provider or a proxy, read as it arrives."""

import json
import socket
import sys
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Mapping

import aiohttp
from yarl import URL

from tarebench.gateway.replies import Reply
from tarebench.wire import DEFAULT_WIRE, MAX_REQUEST_BYTES, Wire

Relay = Callable[[Reply, bytes], Awaitable[None]]
"""Takes each piece of a stream as it arrives. `reply.error` is None from the piece that completes it."""
Unframe = Callable[[str, AsyncIterator[bytes]], tuple[str, AsyncIterator[bytes]]]
"""See `Provider.unframe`."""

_NEVER_SENT = (
    aiohttp.ClientConnectorError,
    aiohttp.ConnectionTimeoutError,
    aiohttp.ClientHttpProxyError,
    aiohttp.InvalidURL,
)
if sys.platform == "darwin":
    _KEEP_IDLE = socket.TCP_KEEPALIVE
else:
    _KEEP_IDLE = socket.TCP_KEEPIDLE


def connect(http_proxy: str | None = None, *, transparent: bool = False) -> aiohttp.ClientSession:
    """A gateway's HTTP client. A `transparent` one adds no header of its own.

    A trial's calls have a timer in `stalls.py`. Live work has none, so it gets an hour's read timeout.
    """
    return aiohttp.ClientSession(
        connector=keep_alive_connector(),
        timeout=aiohttp.ClientTimeout(sock_connect=30, sock_read=3600 if transparent else None),
        cookie_jar=aiohttp.DummyCookieJar(),
        skip_auto_headers=("user-agent", "accept", "content-type") if transparent else (),
        proxy=http_proxy,
    )


def keep_alive_connector() -> aiohttp.TCPConnector:
    """A connector whose sockets send TCP keep-alive probes, since NATs drop a silent connection."""
    return aiohttp.TCPConnector(limit=0, socket_factory=_keep_alive_socket)


def _keep_alive_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    opened = socket.socket(*address[:3])
    opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in ((_KEEP_IDLE, 60), (socket.TCP_KEEPINTVL, 60), (socket.TCP_KEEPCNT, 5)):
        opened.setsockopt(socket.IPPROTO_TCP, option, value)
    return opened


def unanswered(wire: Wire = DEFAULT_WIRE) -> Reply:
    return Reply(error={"type": "interrupted", "message": "no answer"}, wire=wire)


def unframed(content_type: str, chunks: AsyncIterator[bytes]) -> tuple[str, AsyncIterator[bytes]]:
    return content_type, chunks


async def post(
    http: aiohttp.ClientSession,
    url: str | URL,
    headers: Mapping[str, str],
    body: bytes | AsyncIterable[bytes],
    reply: Reply,
    relay: Relay | None,
    unframe: Unframe = unframed,
    *,
    to_the_end: bool = False,
) -> None:
    """Fill in `reply` as far as the exchange gets. `to_the_end` relays even what cannot be read."""
    try:
        async with http.post(url, data=body, headers=headers, allow_redirects=False) as answer:
            content_type, chunks = unframe(answer.content_type, answer.content.iter_any())
            fields = answer.headers.copy()
            if content_type != answer.content_type:
                fields["content-type"] = content_type
            reply.status, reply.fields = answer.status, fields
            reply.headers = {name.lower(): value for name, value in fields.items()}
            if answer.status == 200 and content_type == "text/event-stream":
                await _read_stream(reply, chunks, relay, to_the_end)
            else:
                await _read_body(reply, chunks)
    except _NEVER_SENT as error:
        reply.error = {"type": "unreachable", "message": str(error)}
    except (aiohttp.ClientError, TimeoutError, ValueError, RecursionError) as error:
        reply.error = {"type": "broken_reply", "message": str(error) or type(error).__name__}


async def _read_stream(
    reply: Reply, chunks: AsyncIterator[bytes], relay: Relay | None, to_the_end: bool
) -> None:
    reader, readable, held = reply.wire.reader(), True, bytearray()
    async for chunk in chunks:
        try:
            if readable:
                reader.feed(chunk)
                reply.body += chunk
        except ValueError:
            if not to_the_end:
                raise
            readable = False
        reply.message = reader.message
        if reader.complete:
            reply.error = reader.error
        reply.own_error = reader.error is not None
        # What comes before the message is held back, so that an error in its place can be retried unnoticed.
        held += chunk
        if reader.message or to_the_end:
            if relay:
                reply.relayed = True
                await relay(reply, bytes(held))
            held.clear()
        if reader.complete and not to_the_end and chunk.endswith((b"\n\n", b"\r\n\r\n")):
            break
    reply.received = True
    cut = {"type": "broken_reply", "message": "the stream ended before its last event"}
    reply.error = reader.error or (None if reader.complete else cut)


async def _read_body(reply: Reply, chunks: AsyncIterator[bytes]) -> None:
    async for chunk in chunks:
        reply.body += chunk
        if len(reply.body) > MAX_REQUEST_BYTES:
            raise ValueError("the reply is over 32 MiB")
    reply.received = True
    if reply.status != 200:
        reply.read_error()
        return
    message = json.loads(reply.body)
    if not isinstance(message, dict):
        raise ValueError("the reply is not a message")
    reply.message = message
    if reply.wire.is_message(message):
        reply.error = None
        return
    error, own = reply.wire.read_error(bytes(reply.body))
    if not (error and own and reply.wire.status_of(error)):
        raise ValueError("the reply is not a message")
    reply.error, reply.own_error, reply.message = error, True, message if message.get("usage") else {}
