"""mini-swe-agent's files, which hold messages in the form of either of OpenAI's APIs."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.importers.trajectories import usage
from tarebench.importers.trajectories.base import RecordedReply, flatten, string
from tarebench.importers.trajectories.chat import arguments_of
from tarebench.importers.trajectories.threads import Thread, Turn

VERSIONS = ("mini-swe-agent-1", "mini-swe-agent-1.1")
_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```", re.DOTALL)
_WRITTEN = "command"
"""The id of a command that is written in a reply's text. Its output comes as the user's turn."""


def threads(file: Path, run: Json) -> list[Thread]:
    config = (run.get("info") or {}).get("config") or {}
    model = (config.get("model") or {}).get("model_name") or ""
    thread = Thread(file.name.removesuffix(".json").removesuffix(".traj"))
    for number, message in enumerate(run["messages"]):
        role, text = message.get("role"), flatten(message.get("content"))
        if role == "assistant" or message.get("object") == "response":
            thread.turns.append(Turn("assistant", _blocks(message), _reply(file, number, message, model)))
        elif role == "system":
            thread.system += text
        elif role == "tool":
            thread.turns.append(_result(message["tool_call_id"], text))
        elif message.get("type") == "function_call_output":
            thread.turns.append(_result(message["call_id"], flatten(message["output"])))
        elif role == "user":
            if (message.get("extra") or {}).get("response"):
                # A reply in the wrong format was paid for, and is not in the history.
                thread.turns.append(Turn("user", reply=_reply(file, number, message, model)))
            thread.turns.append(_result(_WRITTEN, text))
        elif role != "exit":
            raise ValueError("unknown role")
    return [thread]


def _result(id: str, text: str) -> Turn:
    return Turn("user", [{"id": string(id), "text": text, "failed": False}])


def _blocks(message: Json) -> list[Json]:
    items = message.get("output") or []
    text = "".join(
        flatten(each.get("content")) for each in (message, *items) if each.get("type") != "reasoning"
    )
    calls = [(call["id"], call["function"]) for call in message.get("tool_calls") or []]
    calls += [(item["call_id"], item) for item in items if item["type"] == "function_call"]
    if calls:
        return [{"text": text}, *(_call(id, call["name"], arguments_of(call)) for id, call in calls)]
    commands = [action["command"] for action in (message.get("extra") or {}).get("actions") or []]
    if len(commands := commands or _COMMAND.findall(text)) != 1:
        return [{"text": text}]
    thought = _COMMAND.sub("", text) if _COMMAND.search(text) else text.replace(commands[0], "")
    return [{"text": thought}, _call(_WRITTEN, "bash", {"command": commands[0]})]


def _call(id: str, name: str, arguments: Any) -> Json:
    return {"id": string(id), "name": string(name), "input": {**arguments}}


def _reply(file: Path, number: int, message: Json, model: str) -> RecordedReply:
    extra = message.get("extra") or {}
    response = extra["response"] if isinstance(extra.get("response"), dict) else message
    seconds = response.get("created") or response.get("created_at") or extra.get("timestamp")
    counts = usage.from_totals(
        {"service_tier": response.get("service_tier"), **(response.get("usage") or {})}
    )
    model, session = string(response.get("model") or model), str(file.resolve())
    return RecordedReply(
        id=f"{session}/{number}",
        session=session,
        thread=MAIN_THREAD,
        at=datetime.fromtimestamp(seconds, UTC) if seconds else datetime.now(UTC),
        model=model,
        requested_model=model,
        message={"model": model, "usage": counts, "content": True},
        source="mini-swe-agent",
    )
