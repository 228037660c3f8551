"""The Responses API as a `Wire`."""

from collections.abc import Callable
from datetime import date
from itertools import groupby

from tarebench.core.models import Json, digest
from tarebench.core.prices import Catalog, Model
from tarebench.core.records import Charge
from tarebench.wire.base import Piece, are_objects
from tarebench.wire.openai_responses import items as history
from tarebench.wire.openai_responses import streams
from tarebench.wire.openai_responses import tools as definitions
from tarebench.wire.openai_responses.items import calls_in, is_result, items, kind_of, output, text_in
from tarebench.wire.openai_shared import content, usage
from tarebench.wire.openai_shared.content import member, objects, texts
from tarebench.wire.openai_shared.wire import HOSTED_TOOLS, OpenAIWire, openrouter_extras

_CACHE_SETTINGS = ("model", "instructions", "tools", "text", "reasoning", "prompt_cache_key")
# With these the provider reads, or goes on with, what the request does not hold.
_STATEFUL = ("previous_response_id", "conversation", "prompt", "background", "context_management")
# These have fees that the usage does not show.
_UNMETERED_CALLS = ("code_interpreter_call", "file_search_call", "image_generation_call")
_INCOMPLETE = {"max_output_tokens": "max_tokens", "content_filter": "refusal"}


class ResponsesWire(OpenAIWire):
    """The Responses API. `Wire` says what each member does."""

    name = "openai_responses"
    path = "/v1/responses"
    other_paths: tuple[str, ...] = ("/v1/responses/compact",)
    free_paths: tuple[str, ...] = ("/v1/responses/input_tokens",)
    versioned_base = True
    list_fields: tuple[str, ...] = ("tools", "instructions", "input")

    turns = staticmethod(items)
    tools = staticmethod(definitions.offered)
    tagged = staticmethod(definitions.tagged)
    with_tools = staticmethod(definitions.with_tools)
    results = staticmethod(history.results)
    map_results = staticmethod(history.map_results)
    replace_result = staticmethod(history.replace_result)
    returnable = staticmethod(history.returnable)
    without_calls = staticmethod(history.without_calls)
    restore = staticmethod(history.restore)
    reader = staticmethod(streams.ResponseReader)
    merger = staticmethod(streams.ResponseMerger)
    events = staticmethod(streams.events)

    # Reading a request

    def parse(self, body: bytes) -> Json:
        request = content.parse_request(body, counts=("max_output_tokens",))
        if not isinstance(given := request.get("input") or "", str) and not are_objects(given):
            raise ValueError("input must be a string or a list of objects")
        if not isinstance(request.get("instructions") or "", str):
            raise ValueError("instructions: a string is required")
        return request

    def effort(self, request: Json) -> str | None:
        effort = member(request, "reasoning").get("effort")
        return None if effort is None else str(effort)[:20]

    def max_output(self, request: Json) -> int | None:
        limit: int = request.get("max_output_tokens") or 0
        return limit if limit > 0 else None

    def prompt_text(self, request: Json) -> str:
        return "\n".join([*texts(request.get("instructions")), text_in(items(request))])

    def user_texts(self, request: Json) -> list[list[str]]:
        """Messages that follow one another are one turn: Codex sends its context before the user's words."""
        runs = (list(run) for replied, run in groupby(items(request), history.is_reply) if not replied)
        return [
            [text for item in run if item.get("role") == "user" for text in texts(item.get("content"))]
            for run in runs
        ]

    def past_calls(self, request: Json) -> list[Json]:
        return calls_in(items(request))

    def keeps_prefix(self, before: Json, request: Json) -> bool:
        same = all(before.get(name) == request.get(name) for name in _CACHE_SETTINGS)
        return same and content.starts_with(items(request), items(before))

    def pieces(self, field: str, item: Json | str) -> list[Piece]:
        if isinstance(item, str):
            return content.text_pieces("system" if field == "instructions" else "user", item)
        if field == "tools" or "tools" in item:
            tools = definitions.flattened([item] if field == "tools" else item["tools"])
            return list(map(content.tool_piece, tools))
        if is_result(item):
            return [content.result_piece(history.call_id(item), item.get("output"))]
        if (kind := kind_of(item)) == "message":
            return content.text_pieces(item.get("role"), item.get("content"))
        if kind == "reasoning":
            text = (
                "\n".join(texts(item.get("content") or item.get("summary"))) or "[thinking that is not shown]"
            )
            return [
                Piece("thinking", "thinking", digest(item.get("encrypted_content") or text), text, len(text))
            ]
        return list(map(content.call_piece, calls_in([item]))) or content.text_pieces(kind, [item])

    def is_reply(self, turn: Json) -> bool:
        return history.is_reply(turn)

    def unbounded(self, request: Json) -> str | None:
        if any(map(definitions.is_hosted, self.tools(request))):
            return HOSTED_TOOLS
        stateful = [name for name in _STATEFUL if request.get(name)]
        stateful += [kind for item in items(request) if (kind := kind_of(item)) == "item_reference"]
        if stateful:
            return f"Requests that rely on state kept at the provider (`{stateful[0]}`)"
        return openrouter_extras(request)

    def worst_case(self, request: Json, body: bytes, model: Model, day: date) -> float:
        longest = self.max_output(request) or model.max_output or model.context
        return usage.worst_case(request, body, model, day, longest)

    # Writing a request

    def prompt(self, system: str, tools: list[Json], turns: list[Json], *, cache: bool = False) -> Json:
        """The provider caches without being asked. It stores nothing, so reasoning comes back encrypted."""
        return {
            "instructions": system,
            "tools": list(map(definitions.native, tools)),
            "input": turns,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }

    def with_model(self, request: Json, model: str, max_output: int, effort: str | None) -> Json:
        settings = {"reasoning": {"effort": effort}} if effort else {}
        return {**request, "model": model, "max_output_tokens": max_output, **settings}

    def user_turn(self, text: str, *, as_list: bool = False) -> Json:
        return {"role": "user", "content": [{"type": "input_text", "text": text}] if as_list else text}

    # Editing a request

    def warming(self, request: Json) -> Json:
        return {**request, "max_output_tokens": self.least_output}

    def asking_usage(self, request: Json) -> Json:
        return request

    def with_turns(self, request: Json, turns: list[Json]) -> Json:
        return {**request, "input": turns}

    def with_tool_choice(self, request: Json, choice: str, name: str | None = None) -> Json:
        chosen = {"any": "required", "tool": {"type": "function", "name": name}}
        return {**request, "tool_choice": chosen.get(choice, choice)}

    def result_text(self, result: Json) -> str:
        return "\n".join(texts(result.get("output")))

    def edit_result(self, result: Json, change: Callable[[str], str]) -> Json:
        edited = content.edit_texts(result.get("output"), change)
        return result if edited == result.get("output") else {**result, "output": edited}

    # Answering a tool call without the agent

    def tool_result(self, call: Json, text: str, *, failed: bool = False) -> Json:
        return {"type": "function_call_output", "call_id": call.get("id"), "output": text}

    def exchange(self, message: Json, results: list[Json]) -> list[Json]:
        return [*history.returnable(message), *results]

    def follow_up(self, request: Json, turns: list[Json]) -> Json:
        return {**request, "input": [*items(request), *turns]}

    def turn_id(self, message: Json) -> str:
        return history.turn_id(output(message))

    # Replies

    def is_message(self, message: Json) -> bool:
        return are_objects(message.get("output")) and not message.get("error")

    def text(self, message: Json) -> str:
        return text_in(list(filter(history.is_reply, output(message))))

    def tool_calls(self, message: Json) -> list[Json]:
        return calls_in(output(message))

    def stop_reason(self, message: Json) -> str | None:
        if (status := message.get("status")) == "incomplete":
            reason = str(member(message, "incomplete_details").get("reason"))
            return _INCOMPLETE.get(reason, "incomplete")
        if status != "completed":
            return None
        if any(part.get("type") == "refusal" for i in output(message) for part in objects(i.get("content"))):
            return "refusal"
        return "tool_use" if self.tool_calls(message) else "end_turn"

    def charges(self, message: Json, sent_model: str, catalog: Catalog) -> tuple[Charge, ...]:
        searches = sum(
            kind_of(item) == "web_search_call" and member(item, "action").get("type") in (None, "search")
            for item in output(message)
        )
        return usage.charges(message, sent_model, catalog, "input_tokens", "output_tokens", searches)

    def counts_output(self, message: Json) -> bool:
        unmetered = any(kind_of(item) in _UNMETERED_CALLS for item in output(message))
        return message["usage"].get("output_tokens") is not None and not unmetered

    def is_progress(self, chunk: bytes) -> bool:
        return b'"response.' in chunk

    def is_usage_event(self, raw: bytes) -> bool:
        return False

    def error_event(self, error: Json) -> bytes:
        """Clients look for the error in either place."""
        said = {
            "code": error.get("code") or error.get("type"),
            "message": error.get("message"),
            "param": None,
        }
        return streams.event({"type": "error", **said, "error": error})
