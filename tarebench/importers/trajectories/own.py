"""The conversations in a run's traces or transcripts, as the agent sent them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import yaml

from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.importers.trajectories.base import (
    MALFORMED,
    Conversation,
    Skipped,
    Trajectory,
    flatten,
    infer_tools,
    string,
)
from tarebench.traces import SentRequest, Trace, UpstreamCall
from tarebench.wire.anthropic.messages import blocks, unmarked
from tarebench.wire.anthropic.wire import AnthropicWire

_Turn = tuple[str, list[Json]]
"""A message's role and its cleaned blocks."""


def threads(name: str, recorded: list[Json], skipped: Skipped) -> Iterator[Trajectory]:
    """A transcript's threads. It leaves out the system prompt and tools, so the built-in agent's are used."""
    for thread in recorded:
        try:
            messages = _joined(list(map(_turn, thread["messages"]))).finish()
            id, model = f"{name}/{thread['thread']}", string(thread["model"])
            yield Trajectory(id, "tarebench", *_builtin_head(messages), messages, model)
        except MALFORMED:
            skipped["malformed runs"] += 1


def traced(name: str, trace: Trace, skipped: Skipped) -> Iterator[Trajectory]:
    """A trace's conversations. A request that continues none of its thread's starts a new one."""
    answers = {call.sent.id: call for call in trace.calls.values() if call.sent and not call.error}
    for thread, chains in _chains(trace, skipped).items():
        for number, chain in enumerate(chains, 1):
            id = f"{name}/{thread}" + (f"/{number}" if number > 1 else "")
            try:
                yield _trajectory(id, chain, answers.get(chain.last.id))
            except MALFORMED:
                skipped["malformed runs"] += 1


@dataclass
class _Chain:
    """Requests of which each begins with the messages of the one before."""

    first_step: int
    last: SentRequest
    turns: list[_Turn]


def _chains(trace: Trace, skipped: Skipped) -> dict[str, list[_Chain]]:
    found: dict[str, list[_Chain]] = defaultdict(list)
    cleaned: dict[int, _Turn] = {}
    for sent in trace.sent.values():
        if sent.wire != AnthropicWire.name:
            skipped["requests in another format than Messages"] += 1
            continue
        try:
            model, messages = string(sent.request["model"]), sent.request["messages"]
            cleaned.update((id(each), _turn(each)) for each in messages if id(each) not in cleaned)
        except MALFORMED:
            skipped["malformed requests"] += 1
            continue
        turns = [cleaned[id(each)] for each in messages]
        for chain in reversed(found[sent.thread]):
            if chain.last.request["model"] == model and turns[: len(chain.turns)] == chain.turns:
                chain.last, chain.turns = sent, turns
                break
        else:
            # An odd number, even if the request ends with the start of the reply.
            first_step = max(len(_joined(turns).messages) - 1, 0) | 1
            found[sent.thread].append(_Chain(first_step, sent, turns))
    return found


def _trajectory(id: str, chain: _Chain, answer: UpstreamCall | None) -> Trajectory:
    request, talk = chain.last.request, _joined(chain.turns)
    system, tools = flatten(request.get("system")), list(map(unmarked, request.get("tools") or []))
    if answer and answer.reply:
        # The agent never sees a call to a tool that an intervention or a proxy added.
        added = {tool["name"] for tool in answer.request.get("tools") or []} - {t["name"] for t in tools}
        _, reply = _turn({"role": "assistant", "content": answer.reply["content"]})
        talk.extend("assistant", (block for block in reply if block.get("name") not in added))
    messages = talk.finish()
    if system.startswith(_prompts()["system"]):
        # The built-in agent's runs give the same figures with a trace as without.
        system, tools = _builtin_head(messages)
    return Trajectory(id, "tarebench", system, tools, messages, request["model"], first_step=chain.first_step)


def _turn(message: Json) -> _Turn:
    content = list(filter(None, map(Conversation.clean, blocks(message["content"]))))
    return "assistant" if message["role"] == "assistant" else "user", content


def _joined(turns: list[_Turn]) -> Conversation:
    talk = Conversation()
    for role, content in turns:
        talk.extend(role, content)
    return talk


def _builtin_head(messages: list[Json]) -> tuple[str, list[Json]]:
    """The built-in agent's system prompt, and its definitions of the tools that were called."""
    known = _prompts()["tools"]
    return _prompts()["system"], [tool | known.get(tool["name"], {}) for tool in infer_tools([messages])]


@cache
def _prompts() -> Json:
    return dict(yaml.safe_load(shipped("agents", "builtin", "prompts.yaml").read_bytes()))
