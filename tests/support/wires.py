"""A sample kit for each format, written without its wire. The conformance suite needs one for every wire."""

from anthropic import Anthropic, APIStatusError

from tarebench.core.prices import Usage
from tests.support import upstream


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

    def reply(self, text="Done.", call=None):
        """`call` is a tool's name and its arguments."""
        calls = [upstream.call(call[0], **call[1])] if call else []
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


KITS = {"anthropic": AnthropicKit()}
