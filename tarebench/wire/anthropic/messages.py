"""Reading the parts of a Messages API request."""

import hashlib
import json
from collections.abc import Iterator

from pydantic_core import from_json, to_json

from tarebench.core.models import Json

MAX_REQUEST_BYTES = 32 << 20
THINKING = ("thinking", "redacted_thinking")


def parse_request(body: bytes) -> Json:
    """Raises ValueError unless `body` has the shape relied on here, and nests under 200 deep."""
    request = from_json(body, allow_inf_nan=False)
    if not isinstance(request, dict) or not isinstance(request.get("model"), str):
        raise ValueError("model: a string is required")
    if type(request.get("max_tokens", 0)) is not int or not 0 <= request.get("max_tokens", 0) < 10**9:
        raise ValueError("max_tokens: a whole number is required")
    if not _objects(request.get("messages")) or not _objects(request.get("tools") or []):
        raise ValueError("messages and tools must be lists of objects")
    for content in (
        request.get("system") or "",
        *(message.get("content") for message in request["messages"]),
    ):
        if not isinstance(content, str) and not _objects(content):
            raise ValueError("content must be a string or a list of blocks")
    for key in ("output_config", "thinking", "tool_choice"):
        if not isinstance(request.get(key) or {}, dict):
            raise ValueError(f"{key}: an object is required")
    return request


def _objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def encode(value: Json) -> bytes:
    try:
        return to_json(value)
    except ValueError:  # A model can write half of a surrogate pair, which only an escape can carry.
        return json.dumps(value, separators=(",", ":")).encode()


def blocks(content: str | list[Json] | None) -> list[Json]:
    """Content as a list of blocks, which a plain string is short for."""
    return (
        [{"type": "text", "text": content}] if isinstance(content, str) and content else list(content or [])
    )


def text_of(content: str | list[Json] | None) -> str:
    return "\n".join(block["text"] for block in blocks(content) if block.get("type") == "text")


def is_blank(block: Json) -> bool:
    """Whether it is a text block with nothing to read, which the provider refuses in a request."""
    return block.get("type") == "text" and not str(block.get("text") or "").strip()


def of_type(messages: list[Json], kind: str) -> Iterator[Json]:
    return (
        block for message in messages for block in blocks(message["content"]) if block.get("type") == kind
    )


def effort_of(request: Json) -> str | None:
    effort = (request.get("output_config") or {}).get("effort")
    return None if effort is None else str(effort)[:20]


def unmarked(block: Json) -> Json:
    return {key: value for key, value in block.items() if key != "cache_control"}


def mark_newest(messages: list[Json], marker: Json | None = None) -> list[Json]:
    """A copy with a cache breakpoint on the last block, as a caching client sends it."""
    *earlier, newest = blocks(messages[-1]["content"])
    marked = {**newest, "cache_control": marker or {"type": "ephemeral"}}
    return [*messages[:-1], {**messages[-1], "content": [*earlier, marked]}]


def is_billing_header(block: Json) -> bool:
    """Claude Code's first system block, which the provider removes before the model sees it."""
    return str(block.get("text")).startswith("x-anthropic-billing-header:")


def plain_result(block: Json) -> Json:
    """A tool result of one text block is the same as a string. Some clients switch, to place a marker."""
    inner = block.get("content") if block.get("type") == "tool_result" else None
    if not isinstance(inner, list) or len(inner) != 1 or not isinstance(inner[0], dict):
        return block
    if set(unmarked(inner[0])) != {"type", "text"}:
        return block
    marker = {key: value for key, value in inner[0].items() if key == "cache_control"}
    return {**block, "content": inner[0]["text"], **marker}


def layout(request: Json) -> Iterator[tuple[str, Json]]:
    """Every block in the order that the model reads them, each with its section or role."""
    yield from (("tools", tool) for tool in request.get("tools") or [])
    yield from (("system", block) for block in blocks(request.get("system")) if not is_billing_header(block))
    for message in request["messages"]:
        place = f"message:{message.get('role')}"
        yield from ((place, plain_result(block)) for block in blocks(message["content"]))


def bindings(request: Json) -> tuple[list[tuple[Json, str]], str]:
    """Each thinking block with a hash of the history before its turn, and the hash of the whole request.

    A thinking block is bound to that history. Other thinking and cache markers are no part of it.
    """
    history = hashlib.sha256()
    found, previous, before_turn = [], "", ""
    for place, block in layout(request):
        if place != previous:
            previous, before_turn = place, history.hexdigest()
        if block.get("type") in THINKING:
            found.append((block, before_turn))
        else:
            history.update(place.encode() + json.dumps(unmarked(block), sort_keys=True).encode())
    return found, history.hexdigest()


def too_long(complaint: str) -> bool:
    """Whether an error says that the context window is full: the provider's words, or llama.cpp's."""
    return any(sign in complaint.lower() for sign in ("prompt is too long", "exceed_context_size_error"))


def error_body(kind: str, message: str, code: str | None = None) -> Json:
    details = {"details": {"error_code": code}} if code else {}
    return {"type": "error", "error": {"type": kind, "message": message, **details}}
