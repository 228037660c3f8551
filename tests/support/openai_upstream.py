"""Servers of Responses and Chat Completions that share no code with tarebench, each with its own ledger."""

import json
from decimal import Decimal

from tests.support.upstream import Upstream

MODEL = "gpt-6.3-astra"
# Input, output, cache read, cache write: dollars per million tokens, up to 272,000 of prompt and past that.
PRICES = ("8", "40", "0.40", "10"), ("16", "60", "0.80", "20")
TIERS = {"default": 1, "priority": 2}


def usage(prompt, output, *, tokens=710):
    """`prompt` and `output` are the format's names. They include cached and reasoning tokens."""
    return {
        prompt: tokens,
        f"{prompt}_details": {"cached_tokens": 300, "cache_write_tokens": 400},
        output: 20,
        f"{output}_details": {"reasoning_tokens": 15},
        "total_tokens": tokens + 20,
    }


def error(status, kind, code, text="No.", headers=None):
    body = {"error": {"message": text, "type": kind, "param": None, "code": code}}
    return {"status": status, "headers": headers or {}, "body": body}


class OpenAIUpstream(Upstream):
    def bill(self, reply):
        if counts := reply.get("usage"):
            chat = "prompt_tokens" in counts
            names = ("prompt_tokens", "completion_tokens") if chat else ("input_tokens", "output_tokens")
            prompt, output, details = counts[names[0]], counts[names[1]], counts[f"{names[0]}_details"]
            read, written = details["cached_tokens"], details["cache_write_tokens"]
            tokens = zip(
                (prompt - read - written, output, read, written), PRICES[prompt > 272_000], strict=True
            )
            with self.lock:
                factor = TIERS.get(reply.get("service_tier"), 1)
                self.dollars += factor * sum(count * Decimal(price) for count, price in tokens) / 10**6


class ResponsesUpstream(OpenAIUpstream):
    prompt, output = "input_tokens", "output_tokens"

    @staticmethod
    def stream_of(reply, request=None):
        opening = {**reply, "status": "in_progress", "output": [], "usage": None, "error": None}
        events = [{"type": f"response.{kind}", "response": opening} for kind in ("created", "in_progress")]
        for index, item in enumerate(reply["output"]):
            at = {"output_index": index, "item_id": item["id"]}
            start, inner = item, []
            if item["type"] == "message":
                (part,), at, start = item["content"], at | {"content_index": 0}, {**item, "content": []}
                inner = [{"type": "response.content_part.added", "part": {**part, "text": ""}}]
                inner += [
                    {"type": "response.output_text.delta", "delta": c, "logprobs": []} for c in part["text"]
                ]
                inner.append({"type": "response.content_part.done", "part": part})
            elif item["type"] == "function_call":
                start = {**item, "arguments": ""}
                inner = [
                    {"type": "response.function_call_arguments.delta", "delta": c} for c in item["arguments"]
                ]
            events.append({"type": "response.output_item.added", "output_index": index, "item": start})
            events += [event | at for event in inner]
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": f"response.{reply['status']}", "response": reply})
        return [
            f"event: {event['type']}\ndata: {json.dumps(event | {'sequence_number': number})}\n\n".encode()
            for number, event in enumerate(events)
        ]


class ChatUpstream(OpenAIUpstream):
    prompt, output = "prompt_tokens", "completion_tokens"

    @staticmethod
    def stream_of(reply, request=None):
        """The usage comes only if the request asks for it."""
        if "error" in reply:
            return [f"data: {json.dumps({'error': reply['error']})}\n\n".encode()]
        (choice,) = reply["choices"]
        deltas = [
            {"role": "assistant", "content": ""},
            *({"content": c} for c in choice["message"]["content"]),
        ]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            deltas.append(
                {"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]}
            )
            for c in call["function"]["arguments"]:
                deltas.append({"tool_calls": [{"index": index, "function": {"arguments": c}}]})
        choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
        choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
        head = {**reply, "object": "chat.completion.chunk", "usage": None}
        chunks = [{**head, "choices": [each]} for each in choices]
        if reply["usage"] and (request is None or request.get("stream_options", {}).get("include_usage")):
            chunks.append({**head, "choices": [], "usage": reply["usage"]})
        return [
            b": keep-alive\n\n",
            *(f"data: {json.dumps(c)}\n\n".encode() for c in chunks),
            b"data: [DONE]\n\n",
        ]
