"""The tools of a Responses request. They stand in `tools` or in input items, and may be in namespaces."""

from collections.abc import Callable

from tarebench.core.models import Json
from tarebench.wire.openai_responses.items import continues_stored, full_name, items
from tarebench.wire.openai_shared.content import function, member, objects, with_tag

_OWN = ("function", "custom")
_RUN_BY_CLIENT = (*_OWN, "local_shell", "apply_patch", "computer", "computer_use_preview")


def flattened(tools: object) -> list[Json]:
    return [
        each
        for tool in objects(tools)
        for each in (_members(tool) if tool.get("type") == "namespace" else [tool])
    ]


def _members(namespace: Json) -> list[Json]:
    return [
        tool | {"name": full_name(namespace.get("name"), tool["name"])} if "name" in tool else tool
        for tool in flattened(namespace.get("tools"))
    ]


def offered(request: Json) -> list[Json]:
    return [tool for holder in (request, *items(request)) for tool in flattened(holder.get("tools"))]


def is_hosted(tool: Json) -> bool:
    """A type that is not known to run at the client is taken to run at the provider."""
    match tool.get("type"):
        case "shell":
            return member(tool, "environment").get("type") not in (None, "local")
        case "tool_search":
            return tool.get("execution") != "client"
    return tool.get("type") not in _RUN_BY_CLIENT


def native(tool: Json) -> Json:
    return {"type": "function", **function(tool), "strict": False}


def with_tools(request: Json, tools: list[Json]) -> Json:
    if not tools or continues_stored(request):
        return request
    return _edit(request, lambda own: [*own, *map(native, tools)])


def tagged(request: Json, tag: str) -> Json:
    """In the first tool and before the instructions, since a model may be shown either first."""

    def describe(tools: list[Json]) -> list[Json]:
        for index, tool in enumerate(tools):
            if tool.get("type") in _OWN and not tool.get("defer_loading"):
                described = {**tool, "description": with_tag(tool.get("description"), tag)}
                return [*tools[:index], described, *tools[index + 1 :]]
        return tools

    edited = _edit(request, describe)
    history = items(edited)
    if request.get("instructions") or not history or history[0].get("type") != "additional_tools":
        return {**edited, "instructions": with_tag(request.get("instructions"), tag)}
    # A request that leads with its tools has its instructions as a message too.
    note = {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": tag}]}
    history.insert(int(history[0] != items(request)[0]), note)
    return {**edited, "input": history}


def _edit(request: Json, change: Callable[[list[Json]], list[Json]]) -> Json:
    """With its first list of tools changed."""
    if request.get("tools"):
        return _edit_holder(request, change)
    history = items(request)
    for index, item in enumerate(history):
        if item.get("type") == "additional_tools" and objects(item.get("tools")):
            history[index] = _edit_holder(item, change)
            return {**request, "input": history}
    return request


def _edit_holder(holder: Json, change: Callable[[list[Json]], list[Json]]) -> Json:
    """The namespace `functions` is the default one. Another may be reserved, and is left alone."""
    tools = objects(holder.get("tools"))
    for index, tool in enumerate(tools):
        if (tool.get("type"), tool.get("name")) == ("namespace", "functions"):
            tools[index] = {**tool, "tools": change(objects(tool.get("tools")))}
            return {**holder, "tools": tools}
    return {**holder, "tools": change(tools)}
