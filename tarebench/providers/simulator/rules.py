"""What the provider refuses, model by model."""

from itertools import pairwise

from tarebench.core.models import Json, digest
from tarebench.core.prices import Model
from tarebench.providers.simulator.cache import Invalid
from tarebench.wire.anthropic.messages import THINKING, bindings, blocks, effort_of, is_blank, of_type


def check(request: Json, model: Model, version: str) -> None:
    if "max_tokens" not in request or not request["messages"]:
        raise Invalid("max_tokens and at least one message are required")
    if request["max_tokens"] == 0 and request.get("stream"):
        raise Invalid("max_tokens: 0 cannot be streamed")
    if (request.get("tool_choice") or {}).get("type") in ("any", "tool") and not model.forced_tool_choice:
        raise Invalid("tool_choice: this model does not support forced tool use")
    if effort_of(request) not in (None, *model.efforts):
        raise Invalid(f"output_config.effort: this model does not support {effort_of(request)!r}")
    if version >= "2026-10-21" and (sampling := {"temperature", "top_p", "top_k"} & set(request)):
        raise Invalid(f"{sampling.pop()}: not supported in this API version")
    _check_tool_results(request["messages"])
    _check_content(request)
    if model.binds_thinking:
        _check_thinking(request)


def sign(request: Json) -> str:
    """A signature for the next thinking block: the history, and the thinking block before it."""
    found, history = bindings(request)
    return f"{history[:24]}.{_name(found[-1][0]) if found else ''}"


def _name(block: Json) -> str:
    return digest(block.get("signature"))[:12]


def _check_content(request: Json) -> None:
    messages = request["messages"]
    # A result that is a plain string may be blank.
    results = [
        result for result in of_type(messages, "tool_result") if isinstance(result.get("content"), list)
    ]
    contents = [request.get("system"), *(holder["content"] for holder in (*messages, *results))]
    if any(is_blank(block) for content in contents for block in blocks(content)):
        raise Invalid("text content blocks must contain non-whitespace text")
    turns = (blocks(message["content"]) for message in messages if message.get("role") == "assistant")
    if any(turn[-1].get("type") in THINKING for turn in turns):
        raise Invalid("the final block in an assistant message cannot be thinking")


def _check_thinking(request: Json) -> None:
    found = bindings(request)[0]
    edited = any(not str(block.get("signature")).startswith(history[:24]) for block, history in found)
    gap = any(
        not str(later.get("signature")).endswith(_name(earlier))
        for (earlier, _), (later, _) in pairwise(found)
    )
    if edited or gap:
        raise Invalid("a thinking block does not match the history before it, which has been changed")


def _check_tool_results(messages: list[Json]) -> None:
    owed: set[str] = set()
    for message in (message for message in messages if message.get("role") != "system"):
        if not blocks(message["content"]):
            raise Invalid("messages: content must not be empty")
        if owed != {str(result.get("tool_use_id")) for result in of_type([message], "tool_result")}:
            raise Invalid(
                "each tool_use needs one tool_result in the next message, and each tool_result a tool_use"
            )
        owed = {str(call.get("id")) for call in of_type([message], "tool_use")}
