"""The meter, which turns the usage that the provider reported into a call's cost."""

from contextlib import suppress

from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Call
from tarebench.gateway.replies import Reply
from tarebench.providers.base import SIMULATED_HEADER
from tarebench.wire import DEFAULT_WIRE, Wire

_FREE = {"cost_usd": 0.0, "upper_usd": 0.0}
_COST_HEADER = "x-litellm-response-cost"


def ended(
    call: Call, request: Json, reply: Reply, latency: float, catalog: Catalog, premium: float = 1
) -> Call:
    error = None if reply.error is None else label(reply.error.get("type")) or "api_error"
    whole = error is None
    stated = _stated(reply)
    if reply.free and not stated:
        cost: Json = _FREE
    else:
        limit = reply.wire.max_output(request)
        cost = settle(
            call,
            reply.message,
            whole=whole,
            max_tokens=limit,
            catalog=catalog,
            wire=reply.wire,
            premium=premium,
        )
        if "cost_usd" not in cost:
            upper = max(cost.get("upper_usd", call.upper_usd), cost.get("known_usd", 0), stated or 0)
            cost |= {"upper_usd": upper}
    calls = reply.wire.tool_calls(reply.message) if whole else ()
    return call.model_copy(
        update={
            "state": "ended",
            "status": reply.status,
            "error": error,
            "latency_s": round(latency, 4),
            "served_model": label(reply.message.get("model")),
            "stop_reason": label(reply.wire.stop_reason(reply.message)),
            "tools_called": tuple(str(label(block.get("name"))) for block in calls)[:100],
            "simulated": SIMULATED_HEADER in reply.headers,
            "stated_usd": stated,
            **cost,
        }
    )


def _stated(reply: Reply) -> float | None:
    """The dollars that the upstream says the call cost. A zero is what some send when they do not know."""
    usage = reply.message.get("usage")
    figures = [_in_usage(usage)] if isinstance(usage, dict) else []
    # A stream's headers are written before its cost is known.
    if not reply.headers.get("content-type", "").startswith("text/event-stream"):
        figures.append(reply.headers.get(_COST_HEADER))
    for figure in figures:
        with suppress(ValueError):
            if 0 < (dollars := float(str(figure))) < 1e6:
                return dollars
    return None


def _in_usage(usage: Json) -> object:
    """With the user's own key at the model's provider, OpenRouter's `cost` is its fee alone."""
    if usage.get("is_byok"):
        with suppress(LookupError, TypeError):
            return usage["cost"] + usage["cost_details"]["upstream_inference_cost"]
        return None
    return usage.get("cost")


def label(value: object) -> str | None:
    """A name from the wire, cut to a size that a row can hold."""
    return None if value is None else str(value)[:100].encode(errors="replace").decode()


def settle(
    call: Call,
    message: Json,
    *,
    whole: bool,
    max_tokens: int | None,
    catalog: Catalog,
    wire: Wire = DEFAULT_WIRE,
    premium: float = 1,
) -> Json:
    """The cost fields of `call`, from a reply that came `whole` or was cut short."""
    if not (charges := wire.charges(message, call.sent_model, catalog)):
        return {}
    if premium != 1:
        charges = tuple(each.model_copy(update={"factor": each.factor * premium}) for each in charges)
    if any(charge.model not in catalog.models for charge in charges):
        return {"charges": charges}
    day = call.started_at.date()
    known = sum(charge.dollars(catalog, day) for charge in charges)
    if not any(charge.usage.prompt for charge in charges) and charges[0].factor:
        # Every request has a prompt, so this upstream sends zero where it has no count.
        return {"charges": charges, "known_usd": known}
    if whole and wire.counts_output(message):
        return {"charges": charges, "cost_usd": known, "known_usd": known, "upper_usd": known}
    if max_tokens is None:
        return {"charges": charges, "known_usd": known}
    last = charges[-1]
    longest = last.model_copy(update={"usage": last.usage.model_copy(update={"output": max_tokens})})
    upper = known + max(0, longest.dollars(catalog, day) - last.dollars(catalog, day))
    return {"charges": charges, "known_usd": known, "upper_usd": upper}
