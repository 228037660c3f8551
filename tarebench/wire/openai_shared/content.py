"""Content, calls and tools, as both formats write them."""

import json
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json

from tarebench.core.models import Json, digest
from tarebench.wire.base import Piece, are_objects, compact
from tarebench.wire.tags import TAG

SYSTEM_ROLES = ("system", "developer")
_TEXT_FIELDS = ("text", "refusal", "stdout", "stderr")
_CACHE_MARKERS = ("cache_control", "prompt_cache_breakpoint")


def parse_request(body: bytes, *, counts: tuple[str, ...]) -> Json:
    """The checks that both formats need. `counts` are the fields that hold a whole number, if anything."""
    request = from_json(body, allow_inf_nan=False)
    if not isinstance(request, dict) or not isinstance(request.get("model"), str):
        raise ValueError("model: a string is required")
    for name in counts:
        if (count := request.get(name)) is not None and (type(count) is not int or not -1 <= count < 10**7):
            raise ValueError(f"{name}: a whole number is required")
    if not are_objects(request.get("tools") or []):
        raise ValueError("tools must be a list of objects")
    return request


def objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def member(parent: Json, name: str) -> Json:
    """The object in a field, or {}."""
    return value if isinstance(value := parent.get(name), dict) else {}


def without(item: Json, *names: str) -> Json:
    return {name: value for name, value in item.items() if name not in names}


def texts(content: object) -> list[str]:
    """The texts of content, which is a string or a list of parts."""
    if isinstance(content, str):
        return [content] if content else []
    found = (part.get(name) for part in objects(content) for name in _TEXT_FIELDS)
    return [text for text in found if text and isinstance(text, str)]


def edit_texts(content: Any, change: Callable[[str], str]) -> Any:
    if isinstance(content, str):
        return content and change(content)
    if not are_objects(content):
        return content
    return [
        part
        | {name: change(part[name]) for name in _TEXT_FIELDS if part.get(name) and type(part[name]) is str}
        for part in content
    ]


def tool_use(id: object, name: object, arguments: object) -> Json:
    """A call as it crosses the `Wire` interface. Free text, or broken JSON, stands under `input`."""
    given = arguments or {}
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            given = None
    given = given if isinstance(given, dict) else {"input": arguments}
    return {"type": "tool_use", "id": str(id), "name": str(name), "input": given}


def function(tool: Json) -> Json:
    return {
        "name": tool["name"],
        "description": tool.get("description", ""),
        "parameters": tool["input_schema"],
    }


def with_tag(text: object, tag: str) -> str:
    return f"{tag} {text}" if text else tag


def reply_id(calls: list[Json], text: str) -> str:
    """A client may send a reply back without its reasoning, its ids or the spaces around its text."""
    return digest([call["id"] for call in calls] or "".join(text.split()))


def starts_with(new: list[Json], old: list[Json]) -> bool:
    return len(new) >= len(old) and all(
        a == b or _plain(a) == _plain(b) for a, b in zip(old, new, strict=False)
    )


def _plain(item: Json) -> Json:
    """Without cache markers. Some clients turn a string into a list of one part to place one."""
    plain = without(item, *_CACHE_MARKERS)
    for name in ("content", "output"):
        if parts := [without(part, *_CACHE_MARKERS) for part in objects(item.get(name))]:
            plain[name] = parts[0]["text"] if [set(part) for part in parts] == [{"type", "text"}] else parts
    return plain


def readable(content: object) -> list[str]:
    """Each part as text, without the trial's tag. The length of an encoded file says little of its tokens."""
    if isinstance(content, str):
        return [text] if (text := _untagged(content)) else []
    found = []
    for part in objects(content):
        is_text = any(name in part for name in _TEXT_FIELDS)
        file = f"[{part.get('type')} {digest(without(part, *_CACHE_MARKERS))[:8]}]"
        found += readable("\n".join(texts([part])) if is_text else file)
    return found


def _untagged(text: str) -> str:
    return text[tag.end() + 1 :] if (tag := TAG.match(text)) else text


def text_pieces(role: object, content: object) -> list[Piece]:
    if role in SYSTEM_ROLES:
        return [Piece("system_prompt", "text", "system", text, len(text)) for text in readable(content)]
    return [Piece("conversation", "text", str(role), text, len(text)) for text in readable(content)]


def call_piece(call: Json) -> Piece:
    text = f"{call['name']} {compact(call['input'])}"
    return Piece("conversation", "call", call["id"], text, len(text))


def result_piece(id: str, content: object) -> Piece:
    text = "\n".join(readable(content))
    return Piece("tool_output", "result", id, text, len(text))


def tool_piece(tool: Json) -> Piece:
    description = _untagged(str(tool.get("description") or ""))
    rest = without(tool, "description", *_CACHE_MARKERS)
    text = f"{description}\n{json.dumps(rest, indent=1, sort_keys=True, ensure_ascii=False)}"
    chars = 0 if rest.get("defer_loading") else len(description) + len(compact(rest))
    return Piece("tool_definitions", "tool", str(tool.get("name") or tool.get("type")), text, chars)
