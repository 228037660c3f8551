"""A recorded call's usage, in the Messages API's form."""

from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, Field
from pydantic_core import to_json

from tarebench.core.models import Json
from tarebench.importers.trajectories.base import RecordedReply

_Count = Annotated[int, Field(strict=True, ge=0, le=10**9)]
_READS = ("cached_tokens", "cache_read_input_tokens")
_WRITES = (
    "cache_creation_input_tokens",
    "cache_creation_tokens",
    "cache_write_input_tokens",
    "cache_write_tokens",
    "input_cache_creation",
)
_KEPT = ("iterations", "server_tool_use", "service_tier", "speed", "inference_geo")


class _Usage(BaseModel):
    input_tokens: _Count
    output_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    cache_creation_input_tokens: _Count | None = None
    cache_creation: dict[str, _Count | None] | None = None
    server_tool_use: dict[str, _Count | None] | None = None
    iterations: "list[_Usage] | None" = None


def checked(usage: Json) -> Json:
    _Usage.model_validate(usage)
    return usage


def from_totals(counts: Json) -> Json:
    """From ATIF's, litellm's or OpenAI's counts, whose prompt includes the cached tokens.

    With no count of the prompt or of the output, the meter gives the call no price.
    """
    details = counts.get("prompt_tokens_details") or counts.get("input_tokens_details") or {}
    known = {name: value for each in (details, counts) for name, value in each.items() if value is not None}
    prompt = known.get("prompt_tokens", known.get("input_tokens"))
    if not prompt:
        return {"input_tokens": 0}
    lifetimes = known.get("cache_creation") or known.get("cache_creation_token_details") or {}
    read = max(known.get(name, 0) for name in _READS)
    written = max(sum(filter(None, lifetimes.values())), *(known.get(name, 0) for name in _WRITES))
    # Older litellm leaves the writes out of the prompt.
    uncached = prompt - read - (written if read + written <= prompt else 0)
    usage = {
        "input_tokens": uncached,
        "output_tokens": known.get("completion_tokens", known.get("output_tokens")),
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "cache_creation": lifetimes,
    }
    return checked(usage | {name: known[name] for name in _KEPT if name in known})


def output_sizes(content: list[Json]) -> dict[int, int]:
    """The bytes that the model wrote for each block, by a hash, so that a repeated block counts once."""
    parts = (block.get("input") or block.get("text") or block.get("thinking") or "" for block in content)
    written = map(to_json, parts)
    return {hash(each): len(each) for each in written}


def unfinished(reply: RecordedReply, sizes: dict[int, int]) -> RecordedReply:
    """`reply`, whose usage is that of its stream's start, with at least a token for four bytes of output."""
    usage, tokens = reply.message["usage"], sum(sizes.values()) // 4

    def raised(counts: Json) -> Json:
        return counts | {"output_tokens": max(counts.get("output_tokens") or 0, tokens)}

    if passes := usage.get("iterations"):
        usage = usage | {"iterations": [*passes[:-1], raised(passes[-1])]}
    return replace(reply, message=reply.message | {"usage": raised(usage)}, estimated=True)
