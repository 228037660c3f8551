"""The parts of a Messages API request."""

import hashlib
import json
from collections.abc import Container, Iterator

from pydantic_core import from_json

from tarebench.core.models import Json
from tarebench.wire.base import are_objects

THINKING = ("thinking", "redacted_thinking")
# A change in any of these loses the prompt cache, whatever the prompt is.
_CACHE_SETTINGS = ("model", "thinking", "output_config", "tool_choice", "speed")


def parse_request(body: bytes) -> Json:
    """Raises ValueError unless `body` has the shape relied on here, and nests under 200 deep."""
    request = from_json(body, allow_inf_nan=False)
    if not isinstance(request, dict) or not isinstance(request.get("model"), str):
        raise ValueError("model: a string is required")
    if type(request.get("max_tokens", 0)) is not int or not 0 <= request.get("max_tokens", 0) < 10**9:
        raise ValueError("max_tokens: a whole number is required")
    if not are_objects(request.get("messages")) or not are_objects(request.get("tools") or []):
        raise ValueError("messages and tools must be lists of objects")
    for content in (
        request.get("system") or "",
        *(message.get("content") for message in request["messages"]),
    ):
        if not isinstance(content, str) and not are_objects(content):
            raise ValueError("content must be a string or a list of blocks")
    for key in ("output_config", "thinking", "tool_choice"):
        if not isinstance(request.get(key) or {}, dict):
            raise ValueError(f"{key}: an object is required")
    return request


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
    """Every block in the order that the model reads them, each with its section or role.

    A deferred tool is read where a result refers to it, so loading one leaves the prompt's start as it was.
    """
    tools = request.get("tools") or []
    deferred = {str(tool.get("name")): tool for tool in tools if tool.get("defer_loading")}
    yield from (("tools", tool) for tool in tools if not tool.get("defer_loading"))
    yield from (("system", block) for block in blocks(request.get("system")) if not is_billing_header(block))
    for message in request["messages"]:
        place = f"message:{message.get('role')}"
        for block in blocks(message["content"]):
            if deferred and isinstance(parts := block.get("content"), list):
                names = (str(part.get("tool_name")) for part in parts if isinstance(part, dict))
                yield from ((place, deferred[name]) for name in names if name in deferred)
            yield place, plain_result(block)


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


def drop_stale_thinking(request: Json, sent: Container[str]) -> tuple[Json, str]:
    """All earlier thinking goes too: the provider accepts it removed from the start, not from the middle."""
    found, whole = bindings(request)
    if not (stale := [index for index, (_, history) in enumerate(found) if history not in sent]):
        return request, whole
    dropped = {id(block) for block, _ in found[: stale[-1] + 1]}
    kept = (
        {**m, "content": [b for b in blocks(m["content"]) if id(b) not in dropped]}
        for m in request["messages"]
    )
    return {**request, "messages": [message for message in kept if message["content"]]}, whole


def keeps_prefix(before: Json, request: Json) -> bool:
    old, new = ([(place, unmarked(b)) for place, b in layout(each)] for each in (before, request))
    return all(before.get(name) == request.get(name) for name in _CACHE_SETTINGS) and new[: len(old)] == old
