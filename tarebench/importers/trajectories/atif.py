"""Harbor's Agent Trajectory Interchange Format (ATIF)."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.importers.trajectories import usage
from tarebench.importers.trajectories.base import RecordedReply, flatten, string
from tarebench.importers.trajectories.threads import Thread, Turn

VERSIONS = tuple(f"ATIF-v1.{minor}" for minor in range(9))


def threads(file: Path, run: Json) -> list[Thread]:
    """A conversation for each agent, and a new one where a compaction replaced its context."""
    session = string(run.get("session_id") or str(file.resolve()))
    if run["agent"]["name"] == "mini-swe-agent":
        # Harbor makes an id up, so the agent's own log is known by its place.
        session = str(file.resolve().with_name("mini-swe-agent.trajectory.json"))
    found = list(_threads(file, run, session, MAIN_THREAD))
    for number, thread in enumerate(found, 1):
        thread.name = f"{file.resolve().parent.name}/{file.stem}/{thread.name}/{number}"
    return found


def _threads(file: Path, run: Json, session: str, agent: str) -> Iterator[Thread]:
    tools = [
        _tool(each["function"]) for each in run["agent"].get("tool_definitions") or [] if "function" in each
    ]
    current: dict[str, Thread] = {}
    for step in run["steps"]:
        extra = step.get("extra") or {}
        name = string(extra.get("agent_id") or "side") if extra.get("is_sidechain") else agent
        thread = current.setdefault(name, Thread(name, tools=tools))
        if (extra.get("context_management") or {}).get("boundary") == "replace":
            yield thread
            summary = Turn("user", _results(step))
            current[name] = Thread(name, [summary], thread.system, tools)
        elif step["source"] == "agent":
            _add_reply(thread, step, _reply(file, run["agent"], step, session, name))
        elif step["source"] == "system" and not thread.turns:
            thread.system += flatten(step["message"])
        elif step["source"] in ("user", "system"):
            thread.turns.append(Turn("user", [{"text": flatten(step["message"])}, *_results(step)]))
        else:
            raise ValueError("unknown source")
    yield from current.values()
    for number, subagent in enumerate(run.get("subagent_trajectories") or [], 1):
        yield from _threads(file, subagent, session, f"{agent}.{number}")


def _tool(function: Json) -> Json:
    return {
        "name": string(function["name"]),
        "description": string(function.get("description") or ""),
        "input_schema": {**(function.get("parameters") or {"type": "object"})},
    }


def _results(step: Json) -> list[Json]:
    return [
        {
            "id": string(each.get("source_call_id") or ""),
            "text": flatten(each.get("content")),
            "failed": False,
        }
        for each in (step.get("observation") or {}).get("results") or []
    ]


def _add_reply(thread: Thread, step: Json, reply: RecordedReply | None) -> None:
    calls = [
        {
            "id": string(call["tool_call_id"]),
            "name": string(call["function_name"]),
            "input": {**call["arguments"]},
        }
        for call in step.get("tool_calls") or []
    ]
    results = _results(step)
    # Terminus gives one observation for all of a step's commands, and names none of them.
    named = {result["id"] for result in results}
    unanswered = [call["id"] for call in calls if call["id"] not in named]
    for result in reversed(results):
        if not result["id"] and unanswered:
            result["id"] = unanswered.pop()
    if reply or step.get("is_copied_context") or not thread.turns or not thread.turns[-1].reply:
        thread.turns.append(Turn("assistant", reply=reply))
    turn = thread.turns[-1]
    turn.blocks += [{"text": flatten(step["message"])}, *calls]
    turn.results += results
    if turn.reply and turn.reply.estimated:
        thought = {"thinking": step.get("reasoning_content")}
        turn.reply = usage.unfinished(turn.reply, usage.output_sizes([thought, *turn.blocks]))


def _reply(file: Path, agent: Json, step: Json, session: str, thread: str) -> RecordedReply | None:
    """None for a step that made no call of its own."""
    metrics, stamp, calls = step.get("metrics") or {}, step.get("timestamp"), step.get("llm_call_count")
    model, claude_code = (
        string(step.get("model_name") or agent.get("model_name") or ""),
        agent["name"] == "claude-code",
    )
    # Older versions of Harbor give each block of Claude Code's reply a step, and one of them the usage.
    if step.get("is_copied_context") or calls == 0 or (claude_code and not metrics and not calls):
        return None
    if model == "<synthetic>":
        return None
    counts = usage.from_totals({**(metrics.get("extra") or {}), **metrics})
    stop_reason = (step.get("extra") or {}).get("stop_reason")
    return RecordedReply(
        id=f"{session}/{thread}/{step['step_id']}/{stamp or file.resolve()}",
        session=session,
        thread=thread,
        at=datetime.fromisoformat(stamp).astimezone(UTC) if stamp else datetime.now(UTC),
        model=model,
        requested_model=model,
        message={"model": model, "usage": counts, "content": True},
        source="atif",
        estimated=bool(claude_code and metrics and not stop_reason),
    )
