"""The items of a Responses history: calls, their results, and the turns that the gateway adds."""

from collections.abc import Callable, Mapping
from itertools import groupby

from tarebench.core.models import Json
from tarebench.wire.base import HiddenTurn, ToolResult
from tarebench.wire.openai_shared.content import objects, reply_id, texts, tool_use, without

# The calls that a client answers, each with the field that holds its arguments.
_CALLS = {
    "function_call": "arguments",
    "custom_tool_call": "input",
    "local_shell_call": "action",
    "shell_call": "action",
    "apply_patch_call": "operation",
    "computer_call": "action",
    "tool_search_call": "arguments",
}
_RESULTS = tuple(f"{kind}_output" for kind in _CALLS if kind not in ("computer_call", "tool_search_call"))


def items(request: Json) -> list[Json]:
    given = request.get("input") or []
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)


def output(message: Json) -> list[Json]:
    return objects(message.get("output"))


def continues_stored(request: Json) -> bool:
    """Whether the provider holds the history, which the gateway can then neither read nor edit."""
    return bool(request.get("previous_response_id") or request.get("conversation"))


def kind_of(item: Json) -> str:
    return str(item.get("type") or ("message" if "role" in item else "item_reference"))


def is_reply(item: Json) -> bool:
    return item.get("role") == "assistant" or kind_of(item).endswith(("_call", "reasoning"))


def is_result(item: Json) -> bool:
    return item.get("type") in _RESULTS


def call_id(item: Json) -> str:
    return str(item.get("call_id") or item.get("id"))


def calls_in(some: list[Json]) -> list[Json]:
    return [_call(item, kind) for item in some if (kind := kind_of(item)) in _CALLS]


def full_name(namespace: object, name: object) -> object:
    """An MCP server's tool is known by its server too, as it is in the other formats."""
    return f"{namespace}__{name}" if str(namespace).startswith("mcp__") else name


def _call(item: Json, kind: str) -> Json:
    given = item.get(_CALLS[kind])
    name = full_name(item.get("namespace"), item.get("name") or kind.removesuffix("_call"))
    return tool_use(call_id(item), name, {"input": given} if kind == "custom_tool_call" else given)


def is_call(item: Json, ours: Callable[[Json], bool]) -> bool:
    return any(map(ours, calls_in([item])))


def text_in(some: list[Json]) -> str:
    return "\n".join(
        text for item in some if kind_of(item) == "message" for text in texts(item.get("content"))
    )


def results(request: Json) -> list[ToolResult]:
    history = [] if continues_stored(request) else items(request)
    calls = {call["id"]: call for call in calls_in(history)}
    replied = max((index for index, item in enumerate(history) if is_reply(item)), default=0)
    return [
        ToolResult(call_id(item), calls.get(call_id(item), {}), index < replied, item)
        for index, item in enumerate(history)
        if is_result(item)
    ]


def map_results(request: Json, change: Callable[[ToolResult], Json]) -> Json:
    if not (found := results(request)):
        return request
    changed = map(change, found)
    return {**request, "input": [next(changed) if is_result(item) else item for item in items(request)]}


def replace_result(result: Json, text: str) -> Json:
    if result.get("type") != "shell_call_output":
        return {**result, "output": text}
    last = objects(result.get("output"))[-1:]
    return {**result, "output": [{**each, "stdout": text, "stderr": ""} for each in last]}


def returnable(message: Json) -> list[Json]:
    """Reasoning with no content is only a reference to stored state, and so are the ids that follow it."""
    said = output(message)
    while said and kind_of(said[-1]) == "reasoning":
        said.pop()
    kept = [i for i in said if kind_of(i) != "reasoning" or i.get("encrypted_content") or i.get("content")]
    return said if len(kept) == len(said) else [without(item, "id") for item in kept]


def without_calls(message: Json, ours: Callable[[Json], bool], earlier: list[Json]) -> Json:
    said = [*filter(is_reply, earlier), *output(message)]
    return {**message, "output": [item for item in said if not is_call(item, ours)]}


def turn_id(said: list[Json]) -> str:
    return reply_id(calls_in(said), text_in(said))


def restore(request: Json, hidden: Mapping[str, HiddenTurn]) -> Json:
    """A reply is a run of the model's items."""
    restored: list[Json] = []
    for replied, group in groupby(items(request), is_reply):
        run = list(group)
        real = hidden.get(turn_id(run)) if replied else None
        restored += [*real.turns, *real.results] if real else run
    return request if restored == items(request) else {**request, "input": restored}
