"""τ-bench and SWE-agent, which both record chat messages in OpenAI's form."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from tarebench.core.json_size import check_values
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


def tau_bench(name: str, runs: list[Any], skipped: Skipped) -> Iterator[Trajectory]:
    read = []
    for run in runs:
        try:
            read.append((f"{name}/{run['task_id']}/{run.get('trial', 0)}", *_convert(run["traj"])))
        except MALFORMED:
            skipped["malformed runs"] += 1
    # From the whole file, so that a run's list of tools does not give away which it will call.
    tools = infer_tools(messages for _, _, messages in read)
    return (Trajectory(id, "tau-bench", system, tools, messages) for id, system, messages in read)


def swe_agent(name: str, run: Json, skipped: Skipped) -> Iterator[Trajectory]:
    try:
        system, messages = _convert(run["history"])
    except MALFORMED:
        skipped["malformed runs"] += 1
    else:
        yield Trajectory(name, "swe-agent", system, infer_tools([messages]), messages)


def _convert(turns: list[Json]) -> tuple[str, list[Json]]:
    system, talk = [], Conversation()
    for turn in turns:
        role, text = turn["role"], flatten(turn.get("content"))
        if role == "system":
            system.append(text)
        elif turn.get("is_demo"):
            # A demonstration is part of the prompt, and holds no step of this run.
            talk.say("user", text)
        elif role == "assistant":
            _reply(talk, turn, text)
        elif role == "tool":
            talk.answer(turn.get("tool_call_id") or talk.waiting or "", text)
        elif role == "user":
            # Without function calling, SWE-agent gives a command's output as the user's turn.
            talk.answer("action", text)
        else:
            raise ValueError("unknown role")
    return "\n".join(system), talk.finish()


def _reply(talk: Conversation, turn: Json, text: str) -> None:
    if turn.get("action") and not turn.get("tool_calls"):
        talk.say("assistant", turn.get("thought") or "")
        talk.call("action", "bash", {"command": string(turn["action"]).strip()})
        return
    talk.say("assistant", text)
    for call in turn.get("tool_calls") or []:
        talk.call(call["id"], call["function"]["name"], arguments_of(call["function"]))


def arguments_of(function: Json) -> Any:
    arguments = function["arguments"] or {}
    if not isinstance(arguments, str):
        return arguments
    check_values(arguments)
    return from_json(arguments, allow_inf_nan=False)
