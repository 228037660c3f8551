"""The interface of a wire: a format in which agents talk to models."""

import json
from collections.abc import Callable, Container, Iterator, Mapping
from datetime import date
from typing import Literal, NamedTuple, Protocol

from pydantic_core import to_json

from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model
from tarebench.core.records import Charge

MAX_REQUEST_BYTES = 32 << 20
STOP_ENDINGS = {"refusal": Ending.REFUSAL, "model_context_window_exceeded": Ending.CONTEXT_LIMIT}
"""The stop reasons after which a conversation cannot go on."""


def encode(value: Json) -> bytes:
    try:
        return to_json(value)
    except ValueError:  # A model can write half of a surrogate pair, which only an escape can carry.
        return json.dumps(value, separators=(",", ":")).encode()


def are_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True, ensure_ascii=False)


class ToolResult(NamedTuple):
    """One tool result in a request."""

    id: str
    call: Json
    """The call that it answers, or {} if the request does not hold that."""
    seen: bool
    """The model has replied since it came."""
    native: Json


Part = Literal["tool_output", "system_prompt", "tool_definitions", "thinking", "conversation", "settings"]
"""Where in a request a text stands. `conversation` is the rest of the messages."""


class Piece(NamedTuple):
    """A part of a prompt as text. Two are equal if the model reads the same in both."""

    part: Part
    kind: Literal["text", "call", "result", "thinking", "tool", "setting"]
    name: str
    """A call's id, the name of a tool or a setting, a thinking block's signature, or a text's role."""
    text: str
    chars: int
    """Its size in the prompt, without the spaces that make `text` readable."""


class HiddenTurn(NamedTuple):
    """What one of the agent's assistant turns really was."""

    turns: list[Json]
    """The exchanges that the agent never saw, and then the whole turn."""
    results: list[Json]
    """The gateway's answers to calls that came in the same turn as the agent's own."""


class ReplyReader(Protocol):
    """A builder of the message from a stream that is fed in pieces of any size."""

    message: Json
    error: Json | None
    complete: bool
    """The stream's last event arrived. A body that merely ends is not complete."""

    def feed(self, chunk: bytes) -> None:
        """Raises ValueError if the stream is damaged."""


class ReplyMerger(Protocol):
    """A filter that turns several streams, fed one after another, into the stream of one message."""

    started: bool

    def feed(self, chunk: bytes) -> bytes:
        """What the client may see now. Each stream's ending is held back."""

    def ending(self) -> bytes:
        """The last stream's ending."""


class Wire(Protocol):
    """A format, whose native JSON is read and edited. No method changes its arguments.

    A `message` is a model's reply, and `turns` are items of a request's history. In every format a request
    has `model` and `stream`, and a message has `model`. Three things cross this interface in one form:

    - a tool is `{"name", "description", "input_schema"}`;
    - a call is `{"type": "tool_use", "id", "name", "input"}`, which is what plug-ins read;
    - an error is `{"type", "message"}`.
    """

    name: str
    path: str
    """Where model calls are posted."""
    other_paths: tuple[str, ...]
    """Where other billed calls of the same shape are posted, as to compact a history."""
    versioned_base: bool
    """Whether its clients take the `/v1` to be part of the base URL."""
    free_paths: tuple[str, ...]
    """Where requests of the same shape are posted and not billed, as to count their tokens."""
    list_fields: tuple[str, ...]
    """The fields of a request whose items, when they hold a list, come again in the next request."""
    version_header: str
    base_url_env: str
    key_env: str
    """The variables in which the format's clients look for an address and a key."""

    # Headers

    def token(self, headers: Mapping[str, str]) -> str:
        """The key that a client sent."""

    def with_key(self, headers: Mapping[str, str], key: str) -> dict[str, str]:
        """`headers`, whose names are in lower case, with `key` in the place of the client's token."""

    def features(self, headers: Mapping[str, str]) -> list[str]:
        """The optional features that the headers turn on, sorted."""

    def on_subscription(self, headers: Mapping[str, str]) -> bool:
        """Whether a subscription pays, as against a key that is billed by use."""

    # Reading a request

    def parse(self, body: bytes) -> Json:
        """Raises ValueError unless `body` has the shape that the other methods rely on."""

    def effort(self, request: Json) -> str | None: ...

    def max_output(self, request: Json) -> int | None: ...

    def turns(self, request: Json) -> list[Json]: ...

    def tools(self, request: Json) -> list[Json]:
        """The definitions of the tools on offer, in their native form, wherever the request has them."""

    def session_id(self, request: Json) -> str | None: ...

    def prompt_text(self, request: Json) -> str:
        """The text of the system prompt and the turns, without tools and their results."""

    def user_texts(self, request: Json) -> list[list[str]]:
        """The texts of each turn on the user's side. A turn that brings a tool's result has none."""

    def past_calls(self, request: Json) -> list[Json]: ...

    def keeps_prefix(self, before: Json, request: Json) -> bool:
        """Whether `request` only adds to `before`, so that it can read what that wrote to the cache."""

    def cache_seconds(self, request: Json) -> float:
        """How long what `request` writes to the cache lasts unused. 0 if it writes nothing."""

    def pieces(self, field: str, item: Json | str) -> list[Piece]:
        """One item of a field in `list_fields`, without cache markers and the trial's tag."""

    def settings(self, request: Json) -> Json:
        """The fields outside `list_fields` that can change the reply."""

    def is_reply(self, turn: Json) -> bool:
        """Whether the model wrote it."""

    def unbounded(self, request: Json) -> str | None:
        """What in it has no worst case, in the plural, such as "Tools that run at the provider"."""

    def worst_case(self, request: Json, body: bytes, model: Model, day: date) -> float:
        """The most dollars that a request can cost. `body` is the request, encoded.

        Raises InputError if what it asks for has no price.
        """

    # Writing a request, as tarebench's own clients do

    def client_headers(self, key: str) -> dict[str, str]: ...

    def prompt(self, system: str, tools: list[Json], turns: list[Json], *, cache: bool = False) -> Json:
        """A request that lacks its model. `cache` asks the provider to cache all of it."""

    def with_model(self, request: Json, model: str, max_output: int, effort: str | None) -> Json: ...

    def user_turn(self, text: str, *, as_list: bool = False) -> Json:
        """`as_list` gives its content as a list of one part, which means the same as the plain string."""

    def results_turns(self, results: list[Json]) -> list[Json]:
        """Native results as turns."""

    def returnable(self, message: Json) -> list[Json]:
        """A reply as turns, less what the provider refuses in a history."""

    # Editing a request

    def tagged(self, request: Json, tag: str) -> Json:
        """With `tag` so early in the prompt that no cache entry is shared with another tag's requests."""

    def asking_usage(self, request: Json) -> Json:
        """The request itself if its reply will give the usage, and else one that asks for that."""

    def warming(self, request: Json) -> Json:
        """A request that writes the same to the cache, and is answered as briefly as it can be."""

    def with_tools(self, request: Json, tools: list[Json]) -> Json:
        """With `tools` after its own. A request that has none is no agent's turn, and gets none."""

    def with_turns(self, request: Json, turns: list[Json]) -> Json: ...

    def with_tool_choice(self, request: Json, choice: str, name: str | None = None) -> Json:
        """`choice` is "auto", "any", "none", or "tool" with that tool's `name`."""

    def drop_stale_thinking(self, request: Json, sent: Container[str]) -> tuple[Json, str]:
        """Without thinking that is bound to a history not in `sent`; and the hash of this history."""

    def results(self, request: Json) -> list[ToolResult]:
        """Oldest first."""

    def map_results(self, request: Json, change: Callable[[ToolResult], Json]) -> Json:
        """With each tool result, oldest first, replaced by the native result that `change` returns."""

    def result_text(self, result: Json) -> str: ...

    def edit_result(self, result: Json, change: Callable[[str], str]) -> Json:
        """A native result with each of its texts changed. Its images stay."""

    def replace_result(self, result: Json, text: str) -> Json:
        """A native result that holds `text` alone."""

    # Answering a tool call without the agent

    def tool_result(self, call: Json, text: str, *, failed: bool = False) -> Json: ...

    def exchange(self, message: Json, results: list[Json]) -> list[Json]:
        """A reply, and any native results of its calls, as turns."""

    def follow_up(self, request: Json, turns: list[Json]) -> Json:
        """The request that goes on with `turns`, as a caching client would send it."""

    def without_calls(self, message: Json, ours: Callable[[Json], bool], earlier: list[Json]) -> Json:
        """Without the calls that are `ours`, and led by what else the model said in the `earlier` turns."""

    def turn_id(self, message: Json) -> str:
        """A name for a reply, by which `restore` knows it when a client sends it back."""

    def restore(self, request: Json, hidden: Mapping[str, HiddenTurn]) -> Json:
        """With each reply whose `turn_id` is in `hidden` as it really was."""

    # Replies

    def is_message(self, message: Json) -> bool: ...

    def text(self, message: Json) -> str: ...

    def tool_calls(self, message: Json) -> list[Json]: ...

    def stop_reason(self, message: Json) -> str | None:
        """In the call log's words: "end_turn", "tool_use", "max_tokens", "refusal", and so on."""

    def charges(self, message: Json, sent_model: str, catalog: Catalog) -> tuple[Charge, ...]:
        """Each sampling pass, with its usage in the five token classes. Empty if usage is unreadable."""

    def counts_output(self, message: Json) -> bool:
        """Whether a message that has charges gives its final count of output, and has no other cost."""

    def reader(self) -> ReplyReader: ...

    def merger(self, ours: Callable[[Json], bool]) -> ReplyMerger:
        """It leaves out the calls that are `ours`."""

    def events(self, message: Json) -> Iterator[bytes]:
        """A whole message as a stream."""

    def is_progress(self, chunk: bytes) -> bool:
        """Whether a piece of a stream holds more than pings."""

    def is_usage_event(self, raw: bytes) -> bool:
        """Whether an event of a stream came only because of `asking_usage`."""

    # Errors

    def read_error(self, body: bytes) -> tuple[Json | None, bool]:
        """The error in a body, and whether it has the format's own form, as against a CDN's or a proxy's."""

    def ending(self, error: Json) -> Ending | None:
        """USAGE_LIMIT if a quota is used up, and PROVIDER_REJECTED if the account is refused."""

    def status_of(self, error: Json) -> int | None:
        """The HTTP status that an error stands for when it comes under a 200, if the format tells."""

    def may_be_billed(self, error: Json) -> bool:
        """Whether the provider may have worked on the request before it gave this error."""

    def too_long(self, complaint: str) -> bool:
        """Whether an error's text says that the context window is full."""

    def error_body(self, kind: str, message: str) -> Json:
        """`kind` is a type of error, such as "api_error" or "invalid_request_error"."""

    def error_event(self, error: Json) -> bytes: ...
