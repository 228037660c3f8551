"""Bedrock's errors and its binary event stream, as the Messages format has them, and back."""

import base64
import json
import struct
import zlib
from collections.abc import AsyncIterator

from tarebench.core.models import Json
from tarebench.providers.cloud import as_error
from tarebench.wire import DEFAULT_WIRE, encode
from tarebench.wire.sse import MALFORMED, data_of

CONTENT_TYPE = "application/vnd.amazon.eventstream"
# The model may have worked before an error that is given 502 or 408, so its cost is unknown.
_STATUSES = {
    "AccessDeniedException": 403,
    "InternalServerException": 500,
    "ModelErrorException": 502,
    "ModelNotReadyException": 503,
    "ModelStreamErrorException": 502,
    "ModelTimeoutException": 408,
    "ServiceQuotaExceededException": 429,
    "ServiceUnavailableException": 503,
    "ThrottlingException": 429,
    "ValidationException": 400,
}
_NO_SUCH_MODEL = ("model identifier is invalid", "on-demand throughput")
_STRING = 7


def error(name: str, message: object, status: int) -> Json:
    """`status` is for an exception that is not listed. In a stream, names begin in lower case."""
    status, said = _STATUSES.get(name[:1].upper() + name[1:], status), str(message).lower()
    if status == 400 and any(sign in said for sign in _NO_SUCH_MODEL):
        status = 404
    if status == 400 and "input is too long" in said:
        message = f"prompt is too long ({message})"
    return as_error(status, name, message)


async def events(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Each frame as a server-sent event. Raises ValueError if the stream is damaged."""
    from botocore.eventstream import EventStreamBuffer, ParserError

    frames = EventStreamBuffer()
    async for chunk in chunks:
        frames.add_data(chunk)
        try:
            for each in frames:
                if event := _event(each.headers, each.payload):
                    yield event
        except (ParserError, struct.error, *MALFORMED) as trouble:
            raise ValueError(f"the stream holds a damaged frame ({type(trouble).__name__})") from None


def _event(headers: dict[str, str], payload: bytes) -> bytes | None:
    if name := headers.get(":exception-type") or headers.get(":error-code"):
        body = json.loads(payload or "{}")
        said = body.get("message") or body.get("Message") or headers.get(":error-message", "")
        return DEFAULT_WIRE.error_event(error(name, said, 502) | {"bedrock": [name, said]})
    if headers.get(":event-type") != "chunk":
        return None
    data = base64.b64decode(json.loads(payload)["bytes"])
    return b"event: %s\ndata: %s\n\n" % (json.loads(data)["type"].encode(), b" ".join(data.splitlines()))


def frame(event: bytes) -> bytes:
    """A server-sent event as a frame. botocore reads frames, but does not write them."""
    if not (data := data_of(event)):
        return b""
    if event.startswith(b"event: error") and b'"bedrock":[' in data:
        name, said = json.loads(data)["error"]["bedrock"]
        headers, payload = {":exception-type": name, ":message-type": "exception"}, {"message": said}
    else:
        headers = {":event-type": "chunk", ":message-type": "event"}
        payload = {"bytes": base64.b64encode(data).decode()}
    head = b"".join(
        struct.pack(f"!B{len(name)}sBH", len(name), name.encode(), _STRING, len(value.encode()))
        + value.encode()
        for name, value in (headers | {":content-type": "application/json"}).items()
    )
    body = encode(payload)
    return _with_checksum(_with_checksum(struct.pack("!II", 16 + len(head + body), len(head))) + head + body)


def _with_checksum(data: bytes) -> bytes:
    return data + struct.pack("!I", zlib.crc32(data))
