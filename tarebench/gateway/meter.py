"""From what the provider reported to what it charges."""

from contextlib import suppress
from datetime import date

from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model, Usage
from tarebench.core.records import Call, Charge
from tarebench.gateway.replies import Reply
from tarebench.providers.base import SIMULATED_HEADER
from tarebench.wire.anthropic.messages import of_type

# The provider's own preamble for tools, which is not in the request.
_UNSEEN_TOKENS = 2000
_BILLED_REFUSALS = ("bio", "frontier_llm", "reasoning_extraction")
_FREE = {"cost_usd": 0.0, "upper_usd": 0.0}
_COST_HEADER = "x-litellm-response-cost"
_PROVIDER_TOOLS = ("web_search", "web_fetch", "code_execution", "advisor", "mcp_toolset")


def unbounded(request: Json) -> bool:
    """Whether it has tools that reach the web or run at the provider, whose cost has no worst case."""
    types = [str(tool.get("type")) for tool in request.get("tools") or []]
    return bool(request.get("mcp_servers")) or any(kind.startswith(_PROVIDER_TOOLS) for kind in types)


def worst_case(request: Json, body: bytes, model: Model, day: date) -> float:
    """The most that a request can cost: a token for every byte, all written to the cache, and full output."""
    fetches = b'"type":"url"' in body or b'"file_id":' in body or b'"type":"document"' in body
    prompt = model.context if fetches else min(len(body) + _UNSEEN_TOKENS, model.context)
    classes = ["input", "cache_write_5m", *(["cache_write_1h"] if b'"ttl":"1h"' in body else [])]
    output = request.get("max_tokens", model.context)
    dollars = max(
        sum(model.dollars(Usage(**{name: prompt}, output=output), day).values()) for name in classes
    )
    # A workspace can default to a dearer region without the request saying so.
    return dollars * max(1, model.factors.get("us", 1)) * model.factors.get(str(request.get("speed")), 1)


def ended(call: Call, request: Json, reply: Reply, latency: float, catalog: Catalog) -> Call:
    error = None if reply.error is None else label(reply.error.get("type")) or "api_error"
    whole = error is None
    stated = _stated(reply)
    if reply.free and not stated:
        cost: Json = _FREE
    else:
        limit = request.get("max_tokens", 0)
        cost = settle(call, reply.message, whole=whole, max_tokens=limit, catalog=catalog)
        if "cost_usd" not in cost:
            upper = max(cost.get("upper_usd", call.upper_usd), cost.get("known_usd", 0), stated or 0)
            cost |= {"upper_usd": upper}
    calls = of_type([reply.message], "tool_use") if whole else ()
    return call.model_copy(
        update={
            "state": "ended",
            "status": reply.status,
            "error": error,
            "latency_s": round(latency, 4),
            "served_model": label(reply.message.get("model")),
            "stop_reason": label(reply.message.get("stop_reason")),
            "tools_called": tuple(str(label(block.get("name"))) for block in calls)[:100],
            "simulated": SIMULATED_HEADER in reply.headers,
            "stated_usd": stated,
            **cost,
        }
    )


def _stated(reply: Reply) -> float | None:
    """The dollars that the upstream says the call cost. A zero is what some send when they do not know."""
    usage = reply.message.get("usage")
    figures = [usage.get("cost")] if isinstance(usage, dict) else []
    # A stream's headers are written before its cost is known.
    if not reply.headers.get("content-type", "").startswith("text/event-stream"):
        figures.append(reply.headers.get(_COST_HEADER))
    for figure in figures:
        with suppress(ValueError):
            if 0 < (dollars := float(str(figure))) < 1e6:
                return dollars
    return None


def label(value: object) -> str | None:
    """A name from the wire, cut to a size that a row can hold."""
    return None if value is None else str(value)[:100].encode(errors="replace").decode()


def settle(call: Call, message: Json, *, whole: bool, max_tokens: int, catalog: Catalog) -> Json:
    """The cost fields of `call`, from a reply that came `whole` or was cut short."""
    try:
        charges = _charges(message, str(message.get("model") or call.sent_model), catalog)
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}
    if any(charge.model not in catalog.models for charge in charges):
        return {"charges": charges}
    day = call.started_at.date()
    known = sum(charge.dollars(catalog, day) for charge in charges)
    if not any(charge.usage.prompt for charge in charges) and charges[0].factor:
        # Every request has a prompt, so this upstream sends zero where it has no count.
        return {"charges": charges, "known_usd": known}
    if whole and message["usage"].get("output_tokens") is not None:
        return {"charges": charges, "cost_usd": known, "known_usd": known, "upper_usd": known}
    last = charges[-1]
    longest = last.model_copy(update={"usage": last.usage.model_copy(update={"output": max_tokens})})
    upper = known + max(0, longest.dollars(catalog, day) - last.dollars(catalog, day))
    return {"charges": charges, "known_usd": known, "upper_usd": upper}


def _charges(message: Json, served: str, catalog: Catalog) -> tuple[Charge, ...]:
    usage = message["usage"]
    unbilled = (
        message.get("stop_reason") == "refusal"
        and not (message.get("content") or usage.get("output_tokens") or usage.get("iterations"))
        and (message.get("stop_details") or {}).get("category") not in _BILLED_REFUSALS
    )
    searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or 0
    charges = []
    # The top-level counts leave out compaction, advisor and fallback passes.
    for counts in usage.get("iterations") or [usage]:
        name = str(counts.get("model") or served)
        model = catalog.find(name) or ascii(name)[1:-1][:100]
        factors = catalog.models[model].factors if model in catalog.models else {}
        factor = 0.0 if unbilled else 1.0
        for field in ("speed", "service_tier", "inference_geo"):
            factor *= factors.get(usage.get(field), 1)
        charges.append(Charge(model=model, usage=read_usage(counts), factor=factor, web_searches=searches))
        searches = 0
    return tuple(charges)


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
