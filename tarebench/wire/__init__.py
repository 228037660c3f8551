"""The formats in which agents talk to models, behind one interface."""

from tarebench.wire.anthropic.wire import AnthropicWire
from tarebench.wire.base import MAX_REQUEST_BYTES, ToolResult, Wire, encode

WIRES: tuple[Wire, ...] = (AnthropicWire(),)
DEFAULT_WIRE = WIRES[0]
"""For a request that no URL came with, and for an error on a path that is no wire's."""


def wire_for(path: str) -> Wire | None:
    """The wire whose model calls are posted to `path`. A base URL's own path may come first."""
    return next((wire for wire in WIRES if path.rstrip("/").endswith(wire.path)), None)


__all__ = ["DEFAULT_WIRE", "MAX_REQUEST_BYTES", "WIRES", "ToolResult", "Wire", "encode", "wire_for"]
