"""A sample kit for each format, written without its wire. The conformance suite needs one for every wire."""

import json
from itertools import count

import openai
from anthropic import Anthropic, APIStatusError
from openai.lib.streaming.chat import ChatCompletionStreamState

from tarebench.core.prices import Usage
from tests.support import openai_upstream, upstream


class AnthropicKit:
    model = "claude-sonnet-5-5"
    server = upstream.Upstream
    """It answers from `script`, lists what it has `seen`, and adds up the `dollars` by prices of its own."""
    usage = Usage(input=10, output=20, cache_read=300, cache_write_5m=400, cache_write_1h=50)
    """That of every `reply`."""
    sdk_error = APIStatusError

    def request(self, *outputs):
        """A user's "Fix it.", and then for each output a bash call, with the id call_N, and its result."""
        turns = [{"role": "user", "content": "Fix it."}]
        for number, output in enumerate(outputs):
            call = {"type": "tool_use", "id": f"call_{number}", "name": "bash", "input": {"command": "make"}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
            turns += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        tools = [{"name": "bash", "input_schema": {"type": "object"}}]
        return {
            "model": self.model,
            "max_tokens": 1000,
            "system": "Be brief.",
            "tools": tools,
            "messages": turns,
        }

    def with_hosted_tool(self, request):
        return {**request, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}

    def reply(self, text="Done.", *calls):
        """A call is a tool's name and its arguments."""
        calls = [upstream.call(name, 9 + number, **given) for number, (name, given) in enumerate(calls)]
        return upstream.message({"type": "text", "text": text}, *calls, model=self.model)

    def without_usage(self, reply):
        return {**reply, "usage": None}

    def stream(self, reply):
        return upstream.stream_of(reply)

    def error(self, kind):
        return upstream.error(
            *{
                "overloaded": (529, "overloaded_error"),
                "quota": (400, "invalid_request_error", "Your credit balance is too low."),
                "key": (401, "authentication_error"),
                "too_long": (400, "invalid_request_error", "prompt is too long: 1000001 tokens"),
            }[kind]
        )

    def send(self, url, key, request, *, stream=False):
        """The message, as the vendor's SDK reads it."""
        headers = {"x-tarebench-session": "one"}
        with Anthropic(base_url=url, api_key=key, max_retries=0, default_headers=headers) as client:
            if not stream:
                return client.messages.create(**request).to_dict()
            with client.messages.stream(**request) as events:
                return events.get_final_message().to_dict()


class OpenAIKit:
    model = openai_upstream.MODEL
    usage = Usage(input=10, output=20, cache_read=300, cache_write_5m=400)
    sdk_error = (openai.APIError, RuntimeError)
    """The second is for a stream that ends without its response."""
    numbers = count(100)

    def with_hosted_tool(self, request):
        return {**request, "tools": [{"type": "web_search"}]}

    def without_usage(self, reply):
        return {**reply, "usage": None}

    def counts(self, **sizes):
        return openai_upstream.usage(self.server.prompt, self.server.output, **sizes)

    def stream(self, reply):
        return self.server.stream_of(reply)

    def error(self, kind):
        return openai_upstream.error(
            *{
                "overloaded": (503, "server_error", None),
                "quota": (
                    429,
                    "insufficient_quota",
                    "insufficient_quota",
                    "You exceeded your current quota.",
                ),
                "key": (401, "invalid_request_error", "invalid_api_key"),
                "too_long": (
                    400,
                    "invalid_request_error",
                    "context_length_exceeded",
                    "Your input exceeds the context window of this model.",
                ),
            }[kind]
        )

    def client(self, url, key):
        headers = {"x-tarebench-session": "one"}
        http = openai.DefaultHttpxClient(verify=False)  # It is plain HTTP, so load no certificates.
        return openai.OpenAI(
            base_url=f"{url}/v1", api_key=key, max_retries=0, default_headers=headers, http_client=http
        )


class ResponsesKit(OpenAIKit):
    server = openai_upstream.ResponsesUpstream
    limit = "max_output_tokens"

    def request(self, *outputs):
        turns = [{"role": "user", "content": "Fix it."}]
        for number, output in enumerate(outputs):
            id = {"call_id": f"call_{number}"}
            turns.append({"type": "function_call", **id, "name": "bash", "arguments": '{"command": "make"}'})
            turns.append({"type": "function_call_output", **id, "output": output})
        settings = {"model": self.model, self.limit: 1000, "store": False}
        return {
            **settings,
            "instructions": "Be brief.",
            "tools": [{"type": "function", "name": "bash", "parameters": {"type": "object"}}],
            "input": turns,
        }

    def reply(self, text="Done.", *calls):
        id, part = next(self.numbers), {"type": "output_text", "text": text, "annotations": []}
        output = [
            {"type": "reasoning", "id": f"rs_{id}", "summary": [], "encrypted_content": f"secret {id}"},
            {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": [part]},
        ]
        for name, given in calls:
            ids = {"id": f"fc_{id}_{name}", "call_id": f"call_{id}_{name}"}
            output.append({"type": "function_call", **ids, "name": name, "arguments": json.dumps(given)})
        head = {"id": f"resp_{id}", "object": "response", "model": self.model, "service_tier": "default"}
        return {**head, "status": "completed", "output": output, "usage": self.counts()}

    def failure(self, code):
        """An error under the status 200."""
        error = {"code": code, "message": "No."}
        return self.reply() | {"status": "failed", "output": [], "usage": None, "error": error}

    def send(self, url, key, request, *, stream=False):
        with self.client(url, key) as client:
            if not stream:
                return client.responses.create(**request).to_dict()
            with client.responses.stream(**request) as stream:
                events = list(stream)
                message = stream.get_final_response()
            assert [event.sequence_number for event in events] == list(range(len(events)))
            assert (
                "".join(e.delta for e in events if e.type == "response.output_text.delta")
                == message.output_text
            )
            done = [event.item.id for event in events if event.type == "response.output_item.done"]
            assert done == [item.id for item in message.output]
            return message.to_dict(exclude_none=True)


class CodexKit(ResponsesKit):
    """As Codex sends for its default model: no `tools`, no `instructions` and no limit on the output."""

    def request(self, *outputs):
        request = super().request(*outputs)
        tools = [{"type": "namespace", "name": "functions", "description": "", "tools": request["tools"]}]
        head = [
            {"type": "additional_tools", "role": "developer", "tools": tools},
            {
                "type": "message",
                "role": "developer",
                "content": [{"type": "input_text", "text": "Be brief."}],
            },
        ]
        return {"model": self.model, "store": False, "input": [*head, *request["input"]]}

    def with_hosted_tool(self, request):
        first, *rest = request["input"]
        return {**request, "input": [{**first, "tools": [*first["tools"], {"type": "web_search"}]}, *rest]}


class ChatKit(OpenAIKit):
    server = openai_upstream.ChatUpstream
    limit = "max_completion_tokens"

    def request(self, *outputs):
        turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Fix it."}]
        for number, output in enumerate(outputs):
            call = self.call(f"call_{number}", "bash", {"command": "make"})
            turns.append({"role": "assistant", "content": None, "tool_calls": [call]})
            turns.append({"role": "tool", "tool_call_id": call["id"], "content": output})
        tools = [{"type": "function", "function": {"name": "bash", "parameters": {"type": "object"}}}]
        return {"model": self.model, self.limit: 1000, "tools": tools, "messages": turns}

    def call(self, id, name, given):
        return {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}

    def reply(self, text="Done.", *calls):
        id, message = next(self.numbers), {"role": "assistant", "content": text}
        if calls:
            message["tool_calls"] = [self.call(f"call_{id}_{name}", name, given) for name, given in calls]
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
        head = {"id": f"chat_{id}", "object": "chat.completion", "created": id, "model": self.model}
        return {**head, "service_tier": "default", "choices": [choice], "usage": self.counts()}

    def failure(self, code):
        return {"error": {"code": code, "message": "No."}}

    def send(self, url, key, request, *, stream=False):
        """A stream does not ask for its usage."""
        with self.client(url, key) as client:
            if not stream:
                return client.chat.completions.create(**request).to_dict()
            state, ids = ChatCompletionStreamState(), set()
            for chunk in client.chat.completions.create(**request, stream=True):
                assert chunk.choices
                ids.add(chunk.id)
                state.handle_chunk(chunk)
            assert len(ids) == 1
            return state.get_final_completion().to_dict(exclude_none=True)


KITS = {"anthropic": AnthropicKit(), "openai_responses": ResponsesKit(), "openai_chat": ChatKit()}
CODEX = CodexKit()
