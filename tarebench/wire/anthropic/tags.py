"""The place of a trial's cache tag in a Messages API request."""

from tarebench.core.models import Json
from tarebench.wire.anthropic.messages import blocks, is_billing_header, layout
from tarebench.wire.tags import TAG


def tagged(request: Json, tag: str) -> Json:
    tools = list(request.get("tools") or [])
    for index, tool in enumerate(tools):
        # The provider's own tool types take no description, and a deferred tool is not in the prompt.
        if "input_schema" in tool and not tool.get("defer_loading"):
            tools[index] = {**tool, "description": f"{tag} {tool.get('description', '')}"}
            return {**request, "tools": tools}
    system = blocks(request.get("system"))
    system.insert(int(bool(system) and is_billing_header(system[0])), {"type": "text", "text": tag})
    return {**request, "system": system}


def key_in(request: Json) -> str | None:
    """The trial's key, if the request is tagged."""
    for _, block in layout({**request, "messages": []}):
        if match := TAG.match(str(block.get("description") or block.get("text"))):
            return match[1]
    return None
