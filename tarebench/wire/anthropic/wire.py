"""The Messages API as a `Wire`."""

import re
from collections.abc import Mapping

from tarebench.core.caching import LONG_CACHE_S, SHORT_CACHE_S
from tarebench.core.models import Json
from tarebench.wire.anthropic import client, errors, messages, pieces, streams, tags, usage
from tarebench.wire.anthropic import turns as history
from tarebench.wire.anthropic.messages import blocks, of_type, text_of
from tarebench.wire.base import are_objects

_SESSION_IN_USER = re.compile(r'(?:"session_id":\s*"|_session_)([\w-]+)')


class AnthropicWire:
    """The Messages API. `Wire` says what each member does."""

    name = "anthropic"
    path = "/v1/messages"
    other_paths: tuple[str, ...] = ()
    versioned_base = False
    free_paths: tuple[str, ...] = ("/v1/messages/count_tokens",)
    list_fields: tuple[str, ...] = ("tools", "system", "messages")
    version_header = "anthropic-version"
    base_url_env = "ANTHROPIC_BASE_URL"
    key_env = "ANTHROPIC_API_KEY"

    parse = staticmethod(messages.parse_request)
    effort = staticmethod(messages.effort_of)
    keeps_prefix = staticmethod(messages.keeps_prefix)
    settings = staticmethod(pieces.settings)
    pieces = staticmethod(pieces.of_item)
    drop_stale_thinking = staticmethod(messages.drop_stale_thinking)
    client_headers = staticmethod(client.headers)
    prompt = staticmethod(client.prompt)
    with_model = staticmethod(client.with_model)
    user_turn = staticmethod(client.user_turn)
    returnable = staticmethod(client.returnable)
    results_turns = staticmethod(history.results_turns)
    tagged = staticmethod(tags.tagged)
    results = staticmethod(history.results)
    map_results = staticmethod(history.map_results)
    edit_result = staticmethod(history.edit_result)
    tool_result = staticmethod(history.tool_result)
    exchange = staticmethod(history.exchange)
    follow_up = staticmethod(history.follow_up)
    without_calls = staticmethod(history.without_calls)
    turn_id = staticmethod(history.turn_id)
    restore = staticmethod(history.restore)
    unbounded = staticmethod(usage.unbounded)
    worst_case = staticmethod(usage.worst_case)
    charges = staticmethod(usage.charges)
    reader = staticmethod(streams.StreamReader)
    merger = staticmethod(streams.EventMerger)
    events = staticmethod(streams.events)
    read_error = staticmethod(errors.read_error)
    ending = staticmethod(errors.ending)
    too_long = staticmethod(errors.too_long)
    error_body = staticmethod(errors.error_body)

    def token(self, headers: Mapping[str, str]) -> str:
        return headers.get("x-api-key") or headers.get("authorization", "").removeprefix("Bearer ")

    def with_key(self, headers: Mapping[str, str], key: str) -> dict[str, str]:
        carrier = {"x-api-key": key} if "x-api-key" in headers else {"authorization": f"Bearer {key}"}
        return {name: value for name, value in headers.items() if name != "authorization"} | carrier

    def features(self, headers: Mapping[str, str]) -> list[str]:
        return sorted(filter(None, headers.get("anthropic-beta", "").replace(" ", "").split(",")))

    def on_subscription(self, headers: Mapping[str, str]) -> bool:
        return "sk-ant-oat" in headers.get("authorization", "") or "oauth-" in headers.get(
            "anthropic-beta", ""
        )

    def max_output(self, request: Json) -> int | None:
        return request.get("max_tokens")

    def turns(self, request: Json) -> list[Json]:
        return list(request.get("messages", []))

    def tools(self, request: Json) -> list[Json]:
        return request.get("tools") or []

    def session_id(self, request: Json) -> str | None:
        metadata = request.get("metadata")
        named = _SESSION_IN_USER.search(str(metadata.get("user_id"))) if isinstance(metadata, dict) else None
        return named[1] if named else None

    def prompt_text(self, request: Json) -> str:
        return "\n".join(str(block.get("text", "")) for _, block in messages.layout(request))

    def user_texts(self, request: Json) -> list[list[str]]:
        return [
            []
            if any(of_type([turn], "tool_result"))
            else [str(b.get("text", "")) for b in blocks(turn["content"])]
            for turn in self.turns(request)
            if turn.get("role") == "user"
        ]

    def is_reply(self, turn: Json) -> bool:
        return turn.get("role") == "assistant"

    def past_calls(self, request: Json) -> list[Json]:
        return list(of_type(self.turns(request), "tool_use"))

    def with_tools(self, request: Json, tools: list[Json]) -> Json:
        return {**request, "tools": [*request["tools"], *tools]} if tools and self.tools(request) else request

    def asking_usage(self, request: Json) -> Json:
        return request

    def warming(self, request: Json) -> Json:
        # The limit must exceed a thinking budget, and another budget would miss the cache.
        return {**request, "max_tokens": (request.get("thinking") or {}).get("budget_tokens", 0) + 1}

    def cache_seconds(self, request: Json) -> float:
        holders = [*(block for _, block in messages.layout(request)), request]
        markers = [marker for each in holders if isinstance(marker := each.get("cache_control"), dict)]
        return 0 if not markers else LONG_CACHE_S if markers[-1].get("ttl") == "1h" else SHORT_CACHE_S

    def with_turns(self, request: Json, turns: list[Json]) -> Json:
        return {**request, "messages": turns}

    def with_tool_choice(self, request: Json, choice: str, name: str | None = None) -> Json:
        return {**request, "tool_choice": {"type": choice, **({"name": name} if name else {})}}

    def result_text(self, result: Json) -> str:
        return text_of(result.get("content"))

    def replace_result(self, result: Json, text: str) -> Json:
        return {**result, "content": text}

    def is_message(self, message: Json) -> bool:
        return are_objects(message.get("content"))

    def text(self, message: Json) -> str:
        return text_of(message["content"])

    def tool_calls(self, message: Json) -> list[Json]:
        return list(of_type([message], "tool_use"))

    def stop_reason(self, message: Json) -> str | None:
        return None if (reason := message.get("stop_reason")) is None else str(reason)

    def counts_output(self, message: Json) -> bool:
        return message["usage"].get("output_tokens") is not None

    def is_progress(self, chunk: bytes) -> bool:
        return b"content_block" in chunk or b"message_" in chunk

    def is_usage_event(self, raw: bytes) -> bool:
        return False

    def status_of(self, error: Json) -> int | None:
        """Only an error that `providers/cloud.py` has restated gives one."""
        return status if type(status := error.get("status")) is int else None

    def may_be_billed(self, error: Json) -> bool:
        return error.get("type") == "timeout_error"

    def error_event(self, error: Json) -> bytes:
        return streams.event({"type": "error", "error": error})
