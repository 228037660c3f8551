"""The formats in which agents talk to models, behind one interface."""

import re
from urllib.parse import urlsplit

from tarebench.wire.anthropic.wire import AnthropicWire
from tarebench.wire.base import MAX_REQUEST_BYTES, ToolResult, Wire, encode
from tarebench.wire.openai_chat.wire import ChatWire
from tarebench.wire.openai_responses.wire import ResponsesWire

WIRES: tuple[Wire, ...] = (AnthropicWire(), ResponsesWire(), ChatWire())
WIRES_BY_NAME = {wire.name: wire for wire in WIRES}
DEFAULT_WIRE = WIRES[0]
"""For a request that no URL came with, and for an error on a path that is no wire's."""

_BY_SUFFIX = {
    path.removeprefix("/v1") if wire.versioned_base else path: wire
    for wire in WIRES
    for path in (wire.path, *wire.other_paths)
}
_VERSION = re.compile(r"/v\d+[a-z0-9]*(/|$)")


def wire_for(path: str) -> Wire | None:
    """The wire whose model calls are posted to `path`. A base URL's own path may come first."""
    return next((wire for suffix, wire in _BY_SUFFIX.items() if path.rstrip("/").endswith(suffix)), None)


def join_url(base: str, path: str) -> str:
    """A client's `path` at another server. A base URL that gives the API's version replaces the path's."""
    base, wire = base.rstrip("/"), wire_for(path.partition("?")[0])
    own = urlsplit(base).path
    versioned = own.endswith("/v1") or (wire and wire.versioned_base and _VERSION.search(own))
    return base + (path.removeprefix("/v1") if versioned and path.startswith("/v1/") else path)


__all__ = [
    "DEFAULT_WIRE",
    "MAX_REQUEST_BYTES",
    "WIRES",
    "WIRES_BY_NAME",
    "ToolResult",
    "Wire",
    "encode",
    "join_url",
    "wire_for",
]
