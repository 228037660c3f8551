"""Calls and their results in a Chat Completions history, and the turns that the gateway adds to it."""

from collections.abc import Callable, Mapping

from tarebench.core.models import Json
from tarebench.wire.base import HiddenTurn, ToolResult
from tarebench.wire.openai_shared.content import member, objects, reply_id, texts, tool_use, without


def choice_of(message: Json) -> Json:
    return next(iter(objects(message.get("choices"))), {})


def turn_of(message: Json) -> Json:
    return member(choice_of(message), "message")


def read_call(call: Json) -> Json:
    if custom := member(call, "custom"):
        return tool_use(call.get("id"), custom.get("name"), {"input": custom.get("input")})
    function = member(call, "function")
    return tool_use(call.get("id"), function.get("name"), function.get("arguments"))


def calls_in(turn: Json) -> list[Json]:
    return list(map(read_call, objects(turn.get("tool_calls"))))


def text_in(turn: Json) -> str:
    return "\n".join(texts(turn.get("content")))


def results(request: Json) -> list[ToolResult]:
    turns = request["messages"]
    replied = max((index for index, turn in enumerate(turns) if turn.get("role") == "assistant"), default=0)
    found, calls = [], {}
    for index, turn in enumerate(turns):
        # Some servers number each reply's calls afresh, so a result answers the latest call with its id.
        calls.update({call["id"]: call for call in calls_in(turn)})
        if turn.get("role") == "tool":
            id = str(turn.get("tool_call_id"))
            found.append(ToolResult(id, calls.get(id, {}), index < replied, turn))
    return found


def map_results(request: Json, change: Callable[[ToolResult], Json]) -> Json:
    changed = map(change, results(request))
    turns = [next(changed) if turn.get("role") == "tool" else turn for turn in request["messages"]]
    return {**request, "messages": turns}


def returnable(message: Json) -> list[Json]:
    turn = {name: value for name, value in without(turn_of(message), "annotations").items() if value}
    if not turn.get("content") and not turn.get("tool_calls"):
        return []
    return [{"role": "assistant", "content": None, **turn}]


def without_calls(message: Json, ours: Callable[[Json], bool], earlier: list[Json]) -> Json:
    choice, turn = choice_of(message), turn_of(message)
    shown = without(turn, "tool_calls")
    if said := "".join(text_in(each) for each in earlier if each.get("role") == "assistant"):
        shown["content"] = said + text_in(turn)
    if kept := [call for call in objects(turn.get("tool_calls")) if not ours(read_call(call))]:
        shown["tool_calls"] = kept
    elif choice.get("finish_reason") == "tool_calls":
        choice = {**choice, "finish_reason": "stop"}
    return {**message, "choices": [{**choice, "message": shown}, *message["choices"][1:]]}


def turn_id(turn: Json) -> str:
    return reply_id(calls_in(turn), text_in(turn))


def restore(request: Json, hidden: Mapping[str, HiddenTurn]) -> Json:
    restored: list[Json] = []
    for turn in request["messages"]:
        real = hidden.get(turn_id(turn)) if turn.get("role") == "assistant" else None
        restored += [*real.turns, *real.results] if real else [turn]
    return {**request, "messages": restored}
