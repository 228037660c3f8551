"""The errors of OpenAI's APIs, and of the servers that follow them."""

import json

from tarebench.core.endings import Ending
from tarebench.core.models import Json
from tarebench.wire.sse import MALFORMED

_QUOTAS = (
    "insufficient_quota",
    "billing_hard_limit_reached",
    "billing_not_active",
    "credit_balance_exhausted",
    "spend_limit_exceeded",
    "usage_limit_reached",
    "usage_not_included",
)
_ACCOUNTS = ("invalid_api_key", "account_deactivated", "organization_deactivated", "access_terminated")
# OpenAI's code and words, which vLLM and OpenRouter share, and llama.cpp's type.
_TOO_LONG = (
    "context_length_exceeded",
    "exceeds the context window",
    "maximum context length",
    "exceed_context_size_error",
)
_STATUSES = {"rate_limit_exceeded": 429, "slow_down": 429, "server_is_overloaded": 503, "bio_policy": 400}


def named(error: object) -> Json:
    """An error whose `type` is its most exact name: OpenAI's type for a rate limit is "tokens"."""
    given: Json = error if isinstance(error, dict) else {"message": str(error)}
    code = given.get("code")
    kind = code if code and isinstance(code, str) and not code.isdecimal() else given.get("type")
    return {**given, "type": str(kind or "api_error")}


def read_error(body: bytes) -> tuple[Json | None, bool]:
    try:
        whole = json.loads(body)
        error = {**(whole if whole.get("object") == "error" else whole["error"])}  # An older vLLM's is flat.
    except MALFORMED:
        return None, False
    return named(error), isinstance(error.get("message"), str) and ("type" in error or "code" in error)


def ending(error: Json) -> Ending | None:
    """A used-up quota comes as a 429, like a rate limit. So does a request larger than a minute's limit."""
    kind = str(error.get("type"))
    too_large = kind == "rate_limit_exceeded" and str(error.get("message")).startswith("Request too large")
    if too_large or kind.endswith(_QUOTAS):
        return Ending.USAGE_LIMIT
    return Ending.PROVIDER_REJECTED if kind in _ACCOUNTS else None


def status_of(error: Json) -> int:
    kind, code = str(error.get("type")), error.get("code")
    if type(code) is int and 400 <= code < 500:  # OpenRouter, vLLM and llama.cpp give the status itself.
        return code
    if ending(error) or kind.startswith("invalid_") or too_long(kind):
        return 400
    return _STATUSES.get(kind, 502)


def too_long(complaint: str) -> bool:
    return any(sign in complaint.lower() for sign in _TOO_LONG)


def error_body(kind: str, message: str) -> Json:
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}
