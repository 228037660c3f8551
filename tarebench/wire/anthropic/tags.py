"""The tag that gives each attempt at a trial a cold prompt cache.

A provider's cache is shared across a workspace, so without it the second arm to run a task would read
what the first had paid to write. It has one length, and comes before the first breakpoint.
"""

import re
import secrets

from tarebench.core.models import Json
from tarebench.wire.anthropic.messages import blocks, is_billing_header, layout

_TAG = re.compile(r"\[trial ([0-9a-f]{12})-[0-9a-f]{8}\]")


def new_tag(key: str) -> str:
    return f"[trial {key}-{secrets.token_hex(4)}]"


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
        if match := _TAG.match(str(block.get("description") or block.get("text"))):
            return match[1]
    return None
