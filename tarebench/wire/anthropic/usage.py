"""The cost of a Messages API call: its worst case before it is sent, and its charges afterwards."""

from datetime import date

from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model, Usage
from tarebench.core.records import Charge
from tarebench.core.spellings import billed

# The provider's own preamble for tools, which is not in the request.
_UNSEEN_TOKENS = 2000
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_PROVIDER_TOOLS = ("web_search", "web_fetch", "code_execution", "advisor", "mcp_toolset")


def unbounded(request: Json) -> str | None:
    types = [str(tool.get("type")) for tool in request.get("tools") or []]
    hosted = request.get("mcp_servers") or any(kind.startswith(_PROVIDER_TOOLS) for kind in types)
    return "Tools that run at the provider" if hosted else None


def worst_case(request: Json, body: bytes, model: Model, day: date) -> float:
    """A token for every byte, all written to the cache, and full output."""
    fetches = b'"type":"url"' in body or b'"file_id":' in body or b'"type":"document"' in body
    prompt = model.context if fetches else min(len(body) + _UNSEEN_TOKENS, model.context)
    classes = ["input", "cache_write_5m", *(["cache_write_1h"] if b'"ttl":"1h"' in body else [])]
    output = request.get("max_tokens", model.context)
    dollars = max(
        sum(model.dollars(Usage(**{name: prompt}, output=output), day).values()) for name in classes
    )
    # A workspace can default to a dearer region without the request saying so.
    return dollars * max(1, model.factors.get("us", 1)) * model.factors.get(str(request.get("speed")), 1)


def charges(message: Json, sent_model: str, catalog: Catalog) -> tuple[Charge, ...]:
    try:
        return _charges(message, str(message.get("model") or sent_model), sent_model, catalog)
    except (LookupError, TypeError, ValueError, AttributeError):
        return ()


def _charges(message: Json, served: str, sent: str, catalog: Catalog) -> tuple[Charge, ...]:
    usage = message["usage"]
    unbilled = (
        message.get("stop_reason") == "refusal"
        and not (message.get("content") or usage.get("output_tokens") or usage.get("iterations"))
        and (message.get("stop_details") or {}).get("category") not in _BILLED_REFUSALS
    )
    searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or 0
    found = []
    # The top-level counts leave out compaction, advisor and fallback passes.
    for counts in usage.get("iterations") or [usage]:
        name = billed(str(counts.get("model") or served), sent)
        model = catalog.find(name) or ascii(name)[1:-1][:100]
        factors = catalog.models[model].factors if model in catalog.models else {}
        factor = 0.0 if unbilled else 1.0
        for field in ("speed", "service_tier", "inference_geo"):
            factor *= factors.get(usage.get(field), 1)
        found.append(Charge(model=model, usage=read_usage(counts), factor=factor, web_searches=searches))
        searches = 0
    return tuple(found)


def read_usage(counts: Json) -> Usage:
    split = counts.get("cache_creation") or {}
    long, short = (split.get(f"ephemeral_{ttl}_input_tokens") or 0 for ttl in ("1h", "5m"))
    # A stream's later totals have no split. What they add was written for five minutes.
    written = max(counts.get("cache_creation_input_tokens") or 0, long + short)
    return Usage(
        input=counts["input_tokens"],
        output=counts.get("output_tokens") or 0,
        cache_read=counts.get("cache_read_input_tokens") or 0,
        cache_write_5m=written - long,
        cache_write_1h=long,
    )
