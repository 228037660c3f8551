"""The simulator's side of the Messages API."""

import math
import secrets
from collections.abc import Iterator, Mapping
from functools import partial

from tarebench.core.models import Json
from tarebench.core.prices import Model, Usage
from tarebench.providers.simulator import rules
from tarebench.providers.simulator.cache import PromptCache, TooLong, count_tokens, positions
from tarebench.providers.simulator.formats import Answer, Failure
from tarebench.providers.simulator.policy import Turn
from tarebench.wire.anthropic.errors import error_body
from tarebench.wire.anthropic.streams import events

_ERRORS: dict[Failure, tuple[int, str]] = {
    "invalid": (400, "invalid_request_error"),
    "too_long": (400, "invalid_request_error"),
    "no_model": (404, "not_found_error"),
    "rate_limit": (429, "rate_limit_error"),
    "server_error": (500, "api_error"),
    "overloaded": (529, "overloaded_error"),
}


class Messages:
    """A `Format`."""

    def __init__(self) -> None:
        self._cache = PromptCache()

    def check(self, request: Json, model: Model, headers: Mapping[str, str]) -> None:
        rules.check(request, model, headers.get("anthropic-version", ""))

    def count(self, request: Json) -> Json:
        return {"input_tokens": max((p.tokens for p in positions(request)), default=0)}

    def events(self, request: Json, message: Json) -> Iterator[bytes]:
        return events(message)

    def error(self, failure: Failure, text: str) -> tuple[int, Json]:
        if failure == "quota":
            return 429, error_body("rate_limit_error", text, "enforced_spend_limit_reached")
        status, kind = _ERRORS[failure]
        return status, error_body(kind, text)

    def answer(self, request: Json, name: str, model: Model, turn: Turn, now: float) -> Answer:
        prompt = positions(request, turn.scale)
        if prompt[-1].tokens > model.context:
            raise TooLong(f"prompt is too long: {prompt[-1].tokens} tokens > {model.context} maximum")
        # The minimum is scaled too, so that a planted factor is the whole effect.
        minimum = round(model.min_cacheable * turn.scale)
        usage = self._cache.read(prompt, minimum, now)
        content = _content(request, model, turn)
        output = math.ceil(sum(map(count_tokens, content)) * turn.scale)
        stop = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
        if output > request["max_tokens"]:
            content, output, stop = (
                content[:-1] if request["max_tokens"] else [],
                request["max_tokens"],
                "max_tokens",
            )
        usage += Usage(output=output)
        message = {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": name,
            "content": content,
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.input,
                "output_tokens": usage.output,
                "cache_read_input_tokens": usage.cache_read,
                "cache_creation_input_tokens": usage.cache_write_5m + usage.cache_write_1h,
                "cache_creation": {
                    "ephemeral_5m_input_tokens": usage.cache_write_5m,
                    "ephemeral_1h_input_tokens": usage.cache_write_1h,
                },
            },
        }
        return Answer(message, usage, partial(self._cache.write, prompt, minimum, now))


def _content(request: Json, model: Model, turn: Turn) -> list[Json]:
    asked = (request.get("thinking") or {}).get("type")
    if asked == "disabled" or not (asked or model.binds_thinking):
        return turn.content
    return [{"type": "thinking", "thinking": turn.thinking, "signature": rules.sign(request)}, *turn.content]
