"""The simulator's side of OpenAI's two formats, Responses and Chat Completions."""

import json
import math
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from tarebench.core.models import Json
from tarebench.core.prices import Model, Usage
from tarebench.providers.simulator.cache import Invalid, TooLong, count_tokens
from tarebench.providers.simulator.formats import Answer, Failure
from tarebench.providers.simulator.openai_cache import OpenAICache, prompt_of
from tarebench.providers.simulator.policy import Turn
from tarebench.wire import WIRES_BY_NAME, Wire
from tarebench.wire.openai_shared.content import member, without

_ERRORS: dict[Failure, tuple[int, str, str | None]] = {
    "invalid": (400, "invalid_request_error", None),
    "too_long": (400, "invalid_request_error", "context_length_exceeded"),
    "no_model": (404, "invalid_request_error", "model_not_found"),
    "quota": (429, "insufficient_quota", "insufficient_quota"),
    "rate_limit": (429, "requests", "rate_limit_exceeded"),
    "server_error": (500, "server_error", None),
    "overloaded": (503, "service_unavailable_error", "server_is_overloaded"),
}


@dataclass(frozen=True)
class _Said:
    """A reply, before it is put in either format."""

    text: str
    calls: list[Json]
    reasoning: int
    """In tokens."""
    usage: Usage
    cut: bool

    def counts(self, prompt: str, output: str) -> Json:
        usage = self.usage
        written = usage.cache_write_5m + usage.cache_write_1h
        details: Json = {"cached_tokens": usage.cache_read, "cache_write_tokens": written}
        if usage.cache_write_1h:
            details["cache_write_tokens_details"] = {"ttl_30m_tokens": 0, "ttl_12h_tokens": written}
        read = usage.input + usage.cache_read + written
        return {
            prompt: read,
            f"{prompt}_details": details,
            output: usage.output,
            f"{output}_details": {"reasoning_tokens": self.reasoning},
            "total_tokens": read + usage.output,
        }


class _OpenAI(ABC):
    """A `Format`."""

    wire: Wire

    def __init__(self) -> None:
        self._cache = OpenAICache()

    @abstractmethod
    def _message(self, request: Json, said: _Said) -> Json: ...

    def check(self, request: Json, model: Model, headers: Mapping[str, str]) -> None:
        wire = self.wire
        if request.get("previous_response_id") or not wire.turns(request):
            raise Invalid("The simulator stores no response, so a request must hold its whole history.")
        # A model from the price catalogue lists no efforts, which does not mean that it takes none.
        if model.efforts and wire.effort(request) not in (None, *model.efforts):
            raise Invalid(f"Unsupported value: this model does not take the effort {wire.effort(request)!r}.")
        calls, results = {c["id"] for c in wire.past_calls(request)}, {r.id for r in wire.results(request)}
        if unpaired := calls ^ results:
            raise Invalid(f"Each tool call needs an output, and each output a call: {min(unpaired)}.")

    def count(self, request: Json) -> Json:
        return {"object": "response.input_tokens", "input_tokens": prompt_of(self.wire, request).tokens}

    def events(self, request: Json, message: Json) -> Iterator[bytes]:
        return self.wire.events(message)

    def error(self, failure: Failure, text: str) -> tuple[int, Json]:
        status, kind, code = _ERRORS[failure]
        return status, {"error": {"message": text, "type": kind, "param": None, "code": code}}

    def answer(self, request: Json, name: str, model: Model, turn: Turn, now: float) -> Answer:
        price = model.price(datetime.now(UTC).date())
        prompt = prompt_of(self.wire, request, turn.scale, breakpoints=price.cache_write_5m > price.input)
        if prompt.tokens > model.context:
            raise TooLong("Your input exceeds the context window of this model.")
        minimum = round(model.min_cacheable * turn.scale)
        reasoning = math.ceil(len(turn.thinking) / 4 * turn.scale) if model.efforts else 0
        wanted = reasoning + math.ceil(sum(map(count_tokens, turn.content)) * turn.scale)
        output = min(wanted, self.wire.max_output(request) or wanted)
        content = turn.content if output == wanted else []
        said = _Said(
            text="".join(block.get("text", "") for block in content),
            calls=[
                {**b, "id": b["id"].replace("toolu_", "call_")} for b in content if b["type"] == "tool_use"
            ],
            reasoning=min(reasoning, output),
            usage=self._cache.read(prompt, minimum, now) + Usage(output=output),
            cut=output < wanted,
        )
        tier = asked if (asked := request.get("service_tier")) in model.factors else "default"
        message = {"model": name, "service_tier": tier, **self._message(request, said)}
        write = partial(self._cache.write, prompt, minimum, now)
        return Answer(message, said.usage, write, model.factors.get(tier, 1))


class Responses(_OpenAI):
    wire = WIRES_BY_NAME["openai_responses"]

    def _message(self, request: Json, said: _Said) -> Json:
        output: list[Json] = []
        if said.reasoning:
            output.append({"type": "reasoning", "id": _id("rs_"), "summary": []})
            if "reasoning.encrypted_content" in (request.get("include") or []):
                # Of such a size that it counts for as many tokens when it is sent back.
                output[0]["encrypted_content"] = "AAAA" * said.reasoning
        if said.text:
            part = {"type": "output_text", "text": said.text, "annotations": []}
            fields = {"role": "assistant", "content": [part], "status": "completed"}
            output.append({"type": "message", "id": _id("msg_"), **fields})
        free_text = {tool.get("name") for tool in self.wire.tools(request) if tool.get("type") == "custom"}
        spaces = {tool["name"] for tool in request.get("tools") or [] if tool.get("type") == "namespace"}
        for call in said.calls:
            if call["name"] in free_text:
                item = {"type": "custom_tool_call", "id": _id("ctc_"), "input": call["input"]["input"]}
            else:
                item = {"type": "function_call", "id": _id("fc_"), "arguments": json.dumps(call["input"])}
            namespace, _, name = call["name"].rpartition("__")
            item |= {"namespace": namespace, "name": name} if namespace in spaces else {"name": call["name"]}
            output.append({**item, "call_id": call["id"], "status": "completed"})
        return {
            "id": _id("resp_"),
            "object": "response",
            "created_at": int(time.time()),
            "status": "incomplete" if said.cut else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if said.cut else None,
            "error": None,
            "output": output,
            "usage": said.counts("input_tokens", "output_tokens"),
        }


class ChatCompletions(_OpenAI):
    wire = WIRES_BY_NAME["openai_chat"]

    def events(self, request: Json, message: Json) -> Iterator[bytes]:
        asked = member(request, "stream_options").get("include_usage")
        return self.wire.events(message if asked else without(message, "usage"))

    def _message(self, request: Json, said: _Said) -> Json:
        turn: Json = {"role": "assistant", "content": None if said.calls else said.text}
        for call in said.calls:
            function = {"name": call["name"], "arguments": json.dumps(call["input"])}
            turn.setdefault("tool_calls", []).append(
                {"id": call["id"], "type": "function", "function": function}
            )
        reason = "length" if said.cut else "tool_calls" if said.calls else "stop"
        return {
            "id": _id("chatcmpl-"),
            "object": "chat.completion",
            "created": int(time.time()),
            "choices": [{"index": 0, "message": turn, "finish_reason": reason}],
            "usage": said.counts("prompt_tokens", "completion_tokens"),
        }


def _id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)
