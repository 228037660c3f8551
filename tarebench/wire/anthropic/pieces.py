"""A Messages API request as pieces of text that can be compared."""

import json

from tarebench.core.models import Json, digest
from tarebench.wire.anthropic.messages import THINKING, blocks, is_billing_header, unmarked
from tarebench.wire.base import Piece, compact
from tarebench.wire.tags import TAG

_NOT_SETTINGS = ("tools", "system", "messages", "stream", "metadata", "cache_control")


def settings(request: Json) -> Json:
    return {name: value for name, value in request.items() if name not in _NOT_SETTINGS}


def of_item(field: str, item: Json | str) -> list[Piece]:
    block: Json = {"type": "text", "text": item} if isinstance(item, str) else item
    if field == "tools":
        return [_tool(block)]
    if field == "messages":
        return [_block(str(block.get("role")), each) for each in blocks(block["content"])]
    text = _text(block)
    if not text or is_billing_header(block) or TAG.fullmatch(text):
        return []
    return [Piece("system_prompt", "text", "system", text, len(text))]


def _tool(tool: Json) -> Piece:
    rest = unmarked(tool)
    description = str(rest.pop("description", ""))
    if tag := TAG.match(description):
        description = description[tag.end() + 1 :]
    text = f"{description}\n{json.dumps(rest, indent=1, sort_keys=True, ensure_ascii=False)}"
    # A deferred tool is not in the prompt until the model searches for it.
    chars = 0 if rest.get("defer_loading") else len(description) + len(compact(rest))
    return Piece("tool_definitions", "tool", str(tool.get("name") or tool.get("type")), text, chars)


def _block(role: str, block: Json) -> Piece:
    kind = block.get("type")
    if kind == "tool_result":
        text = "\n".join(map(_text, blocks(block.get("content"))))
        return Piece("tool_output", "result", str(block.get("tool_use_id")), text, len(text))
    if kind == "tool_use":
        text = f"{block.get('name')} {compact(block.get('input'))}"
        return Piece("conversation", "call", str(block.get("id")), text, len(text))
    if kind in THINKING:
        text = str(block.get("thinking") or "[thinking that is not shown]")
        return Piece(
            "thinking", "thinking", str(block.get("signature") or block.get("data")), text, len(text)
        )
    text = _text(block)
    return Piece("conversation", "text", role, text, len(text))


def _text(block: Json) -> str:
    if block.get("type") == "text":
        return str(block.get("text"))
    if "source" in block:  # The length of an encoded file says little about its tokens.
        return f"[{block.get('type')} {digest(block['source'])[:8]}]"
    return compact(unmarked(block))
