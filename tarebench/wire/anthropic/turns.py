"""Tool results in a Messages API history, and the turns that the gateway adds to it."""

from collections.abc import Callable, Mapping

from tarebench.core.models import Json, digest
from tarebench.wire.anthropic.messages import THINKING, blocks, mark_newest, of_type, unmarked
from tarebench.wire.base import HiddenTurn, ToolResult


def results(request: Json) -> list[ToolResult]:
    messages = request["messages"]
    calls = {call.get("id"): call for call in of_type(messages, "tool_use")}
    replied = max(
        (index for index, each in enumerate(messages) if each.get("role") == "assistant"), default=0
    )
    return [
        ToolResult(
            str(block.get("tool_use_id")), calls.get(block.get("tool_use_id"), {}), index < replied, block
        )
        for index, message in enumerate(messages)
        for block in of_type([message], "tool_result")
    ]


def map_results(request: Json, change: Callable[[ToolResult], Json]) -> Json:
    changed = map(change, results(request))
    return {**request, "messages": map_result_blocks(request["messages"], lambda _: next(changed))}


def map_result_blocks(messages: list[Json], change: Callable[[Json], Json]) -> list[Json]:
    """A copy of `messages` with `change` applied to each tool result, oldest first."""
    return [
        message
        if isinstance(message["content"], str)
        else {
            **message,
            "content": [change(b) if b.get("type") == "tool_result" else b for b in message["content"]],
        }
        for message in messages
    ]


def edit_result(result: Json, change: Callable[[str], str]) -> Json:
    before = blocks(result.get("content"))
    after = [{**b, "text": change(b["text"])} if b.get("type") == "text" else b for b in before]
    if after == before:
        return result
    return {**result, "content": after[0]["text"] if isinstance(result["content"], str) else after}


def tool_result(call: Json, text: str, *, failed: bool = False) -> Json:
    result = {"type": "tool_result", "tool_use_id": call.get("id"), "content": text}
    return {**result, "is_error": True} if failed else result


def results_turns(results: list[Json]) -> list[Json]:
    return [{"role": "user", "content": results}] if results else []


def exchange(message: Json, results: list[Json]) -> list[Json]:
    return [{"role": "assistant", "content": message["content"]}, *results_turns(results)]


def follow_up(request: Json, turns: list[Json]) -> Json:
    """The client's last breakpoint moves on to the newest block."""
    *earlier, last = request["messages"]
    *head, tail = blocks(last["content"])
    messages = [*earlier, {**last, "content": [*head, unmarked(tail)]}, *turns]
    marker = tail.get("cache_control")
    return {**request, "messages": mark_newest(messages, marker) if marker else messages}


def is_call(block: Json, ours: Callable[[Json], bool]) -> bool:
    return block.get("type") == "tool_use" and ours(block)


def without_calls(message: Json, ours: Callable[[Json], bool], earlier: list[Json]) -> Json:
    said = [block for turn in earlier if turn["role"] == "assistant" for block in turn["content"]]
    return {
        **message,
        "content": [block for block in (*said, *message["content"]) if not is_call(block, ours)],
    }


def turn_id(message: Json) -> str:
    """A client may send a turn back with other markers and optional fields."""
    parts = [block for block in blocks(message["content"]) if block.get("type") not in THINKING]
    return digest([block["id"] for block in parts if "id" in block] or [block.get("text") for block in parts])


def restore(request: Json, hidden: Mapping[str, HiddenTurn]) -> Json:
    restored: list[Json] = []
    owed: list[Json] = []
    for message in request["messages"]:
        if message.get("role") == "assistant" and (real := hidden.get(turn_id(message))):
            restored += real.turns
            owed = real.results
        elif owed and message.get("role") == "user":
            restored.append({**message, "content": [*owed, *blocks(message["content"])]})
            owed = []
        else:
            restored.append(message)
    return {**request, "messages": restored}
