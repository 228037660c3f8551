"""The transcripts in a run's folder, which show each thread as the agent saw it, before the gateway."""

from collections.abc import Iterator
from functools import cache

import yaml

from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.importers.trajectories.base import (
    MALFORMED,
    Conversation,
    Skipped,
    Trajectory,
    infer_tools,
    string,
)
from tarebench.wire.anthropic.messages import blocks


@cache
def _prompts() -> Json:
    return dict(yaml.safe_load(shipped("agents", "builtin", "prompts.yaml").read_bytes()))


def threads(name: str, recorded: list[Json], skipped: Skipped) -> Iterator[Trajectory]:
    for thread in recorded:
        try:
            talk = Conversation()
            for message in thread["messages"]:
                content = filter(None, map(Conversation.clean, blocks(message["content"])))
                talk.extend("assistant" if message["role"] == "assistant" else "user", content)
            id, messages, model = f"{name}/{thread['thread']}", talk.finish(), string(thread["model"])
        except MALFORMED:
            skipped["malformed runs"] += 1
            continue
        # A transcript leaves out the system prompt and the tools, which are the built-in agent's.
        known = _prompts()["tools"]
        tools = [tool | known.get(tool["name"], {}) for tool in infer_tools([messages])]
        yield Trajectory(id, "tarebench", _prompts()["system"], tools, messages, model)
