"""Chat Completions as a `Wire`."""

from collections.abc import Callable
from datetime import date

from tarebench.core.models import Json, digest
from tarebench.core.prices import Catalog, Model
from tarebench.core.records import Charge
from tarebench.wire.base import Piece, are_objects
from tarebench.wire.openai_chat import streams
from tarebench.wire.openai_chat import turns as history
from tarebench.wire.openai_chat.turns import calls_in, choice_of, text_in, turn_of
from tarebench.wire.openai_shared import content, usage
from tarebench.wire.openai_shared.content import member, objects, texts, with_tag
from tarebench.wire.openai_shared.wire import HOSTED_TOOLS, OpenAIWire, openrouter_extras

# The last is llama.cpp's.
_LIMITS = ("max_completion_tokens", "max_tokens", "n_predict")
_CACHE_SETTINGS = ("model", "tools", "response_format", "reasoning_effort", "reasoning", "prompt_cache_key")
_STOP_REASONS = {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}


class ChatWire(OpenAIWire):
    """Chat Completions. `Wire` says what each member does."""

    name = "openai_chat"
    path = "/v1/chat/completions"
    other_paths: tuple[str, ...] = ()
    free_paths: tuple[str, ...] = ()
    versioned_base = True
    list_fields: tuple[str, ...] = ("tools", "messages")

    results = staticmethod(history.results)
    map_results = staticmethod(history.map_results)
    returnable = staticmethod(history.returnable)
    without_calls = staticmethod(history.without_calls)
    restore = staticmethod(history.restore)
    reader = staticmethod(streams.ChunkReader)
    merger = staticmethod(streams.ChunkMerger)
    events = staticmethod(streams.events)
    is_usage_event = staticmethod(streams.is_usage_event)

    # Reading a request

    def parse(self, body: bytes) -> Json:
        request = content.parse_request(body, counts=(*_LIMITS, "n"))
        if not are_objects(request.get("messages")):
            raise ValueError("messages must be a list of objects")
        return request

    def effort(self, request: Json) -> str | None:
        effort = request.get("reasoning_effort") or member(request, "reasoning").get("effort")
        return None if effort is None else str(effort)[:20]

    def max_output(self, request: Json) -> int | None:
        """Of all its choices. Servers differ in which limit they obey, and some take -1 for none."""
        limits = [request[name] for name in _LIMITS if request.get(name) is not None]
        return max(limits) * _choices(request) if limits and min(limits) > 0 else None

    def turns(self, request: Json) -> list[Json]:
        return list(request.get("messages", []))

    def tools(self, request: Json) -> list[Json]:
        return list(map(_definition, request.get("tools") or []))

    def prompt_text(self, request: Json) -> str:
        return "\n".join(text_in(turn) for turn in self.turns(request) if turn.get("role") != "tool")

    def user_texts(self, request: Json) -> list[list[str]]:
        theirs = (turn for turn in self.turns(request) if turn.get("role") in ("user", "tool"))
        return [texts(turn.get("content")) if turn["role"] == "user" else [] for turn in theirs]

    def past_calls(self, request: Json) -> list[Json]:
        return [call for turn in self.turns(request) for call in calls_in(turn)]

    def keeps_prefix(self, before: Json, request: Json) -> bool:
        same = all(before.get(name) == request.get(name) for name in _CACHE_SETTINGS)
        return same and content.starts_with(request["messages"], before["messages"])

    def pieces(self, field: str, item: Json | str) -> list[Piece]:
        if isinstance(item, str):
            return content.text_pieces("user", item)
        if field == "tools":
            return [content.tool_piece(_definition(item))]
        if item.get("role") == "tool":
            return [content.result_piece(str(item.get("tool_call_id")), item.get("content"))]
        thoughts = texts(item.get("reasoning_content") or item.get("reasoning"))
        return [
            *(Piece("thinking", "thinking", digest(text), text, len(text)) for text in thoughts),
            *content.text_pieces(item.get("role"), item.get("content")),
            *map(content.call_piece, calls_in(item)),
        ]

    def is_reply(self, turn: Json) -> bool:
        return turn.get("role") == "assistant"

    def unbounded(self, request: Json) -> str | None:
        kinds = [tool.get("type", "function") for tool in request.get("tools") or []]
        if request.get("web_search_options") is not None or any(
            k not in ("function", "custom") for k in kinds
        ):
            return HOSTED_TOOLS
        if request.get("audio") or request.get("prediction"):
            return "Audio replies and predicted outputs"
        return openrouter_extras(request)

    def worst_case(self, request: Json, body: bytes, model: Model, day: date) -> float:
        output = self.max_output(request) or (model.max_output or model.context) * _choices(request)
        return usage.worst_case(request, body, model, day, output)

    # Writing a request

    def prompt(self, system: str, tools: list[Json], turns: list[Json], *, cache: bool = False) -> Json:
        """The provider caches without being asked."""
        offered = {"tools": list(map(_tool, tools))} if tools else {}
        return {"messages": [*([{"role": "system", "content": system}] if system else []), *turns], **offered}

    def with_model(self, request: Json, model: str, max_output: int, effort: str | None) -> Json:
        settings = {"reasoning_effort": effort} if effort else {}
        return {**request, "model": model, "max_completion_tokens": max_output, **settings}

    def user_turn(self, text: str, *, as_list: bool = False) -> Json:
        return {"role": "user", "content": [{"type": "text", "text": text}] if as_list else text}

    # Editing a request

    def tagged(self, request: Json, tag: str) -> Json:
        """In the first tool and the first message, since a chat template may put either first."""
        tagged = dict(request)
        for tool in (request.get("tools") or [])[:1]:
            if definition := member(tool, kind := str(tool.get("type", "function"))):
                described = {**definition, "description": with_tag(definition.get("description"), tag)}
                tagged["tools"] = [{**tool, kind: described}, *request["tools"][1:]]
        for turn in request["messages"][:1]:
            said = turn.get("content")
            said = [{"type": "text", "text": tag}, *said] if isinstance(said, list) else with_tag(said, tag)
            tagged["messages"] = [{**turn, "content": said}, *request["messages"][1:]]
        return tagged

    def warming(self, request: Json) -> Json:
        named = [name for name in _LIMITS if name in request] or ["max_completion_tokens"]
        return {**request, **dict.fromkeys(named, self.least_output)}

    def asking_usage(self, request: Json) -> Json:
        options = member(request, "stream_options")
        if not request.get("stream") or options.get("include_usage"):
            return request
        return {**request, "stream_options": {**options, "include_usage": True}}

    def with_tools(self, request: Json, tools: list[Json]) -> Json:
        if not tools or not request.get("tools") or _choices(request) > 1:
            return request
        return {**request, "tools": [*request["tools"], *map(_tool, tools)]}

    def with_turns(self, request: Json, turns: list[Json]) -> Json:
        return {**request, "messages": turns}

    def with_tool_choice(self, request: Json, choice: str, name: str | None = None) -> Json:
        chosen = {"any": "required", "tool": {"type": "function", "function": {"name": name}}}
        return {**request, "tool_choice": chosen.get(choice, choice)}

    def result_text(self, result: Json) -> str:
        return text_in(result)

    def edit_result(self, result: Json, change: Callable[[str], str]) -> Json:
        edited = content.edit_texts(result.get("content"), change)
        return result if edited == result.get("content") else {**result, "content": edited}

    def replace_result(self, result: Json, text: str) -> Json:
        return {**result, "content": text}

    # Answering a tool call without the agent

    def tool_result(self, call: Json, text: str, *, failed: bool = False) -> Json:
        return {"role": "tool", "tool_call_id": call.get("id"), "content": text}

    def exchange(self, message: Json, results: list[Json]) -> list[Json]:
        return [*history.returnable(message), *results]

    def follow_up(self, request: Json, turns: list[Json]) -> Json:
        return {**request, "messages": [*request["messages"], *turns]}

    def turn_id(self, message: Json) -> str:
        return history.turn_id(turn_of(message))

    # Replies

    def is_message(self, message: Json) -> bool:
        return bool(turn_of(message)) and not message.get("error")

    def text(self, message: Json) -> str:
        return text_in(turn_of(message))

    def tool_calls(self, message: Json) -> list[Json]:
        return calls_in(turn_of(message))

    def stop_reason(self, message: Json) -> str | None:
        reason = choice_of(message).get("finish_reason")
        if turn_of(message).get("refusal"):
            return "refusal"
        # A forced call ends with "stop".
        if reason in ("tool_calls", "stop") and self.tool_calls(message):
            return "tool_use"
        return None if reason is None else _STOP_REASONS.get(str(reason), str(reason))

    def charges(self, message: Json, sent_model: str, catalog: Catalog) -> tuple[Charge, ...]:
        return usage.charges(message, sent_model, catalog, "prompt_tokens", "completion_tokens")

    def counts_output(self, message: Json) -> bool:
        """Audio has rates of its own, which no price list here holds."""
        counts = message["usage"]
        details = objects([counts.get("prompt_tokens_details"), counts.get("completion_tokens_details")])
        audio = any(each.get("audio_tokens") for each in details)
        return counts.get("completion_tokens") is not None and not audio

    def is_progress(self, chunk: bytes) -> bool:
        return b"data:" in chunk

    def error_event(self, error: Json) -> bytes:
        return streams.event({"error": error})


def _choices(request: Json) -> int:
    return int(max(request.get("n") or 1, 1))


def _definition(tool: Json) -> Json:
    return member(tool, str(tool.get("type", "function"))) or tool


def _tool(tool: Json) -> Json:
    return {"type": "function", "function": content.function(tool)}
