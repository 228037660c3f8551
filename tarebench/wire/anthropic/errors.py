"""The errors of the Messages API."""

import json

from tarebench.core.endings import Ending
from tarebench.core.models import Json

_LIMIT_CODES = ("enforced_spend_limit_reached", "contract_spend_limit_reached")
_LIMIT_PHRASES = (
    "credit balance is too low",
    "specified API usage limits",
    "specified workspace API usage limits",
)
_ACCOUNT_CODES = ("organization_on_hold", "claude_code_version_too_old")


def read_error(body: bytes) -> tuple[Json | None, bool]:
    try:
        whole = json.loads(body)
        error = {**whole["error"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        return None, False
    return error, whole.get("type") == "error" and isinstance(error.get("type"), str)


def ending(error: Json) -> Ending | None:
    said = json.dumps(error)
    if any(sign in said for sign in (*_LIMIT_CODES, *_LIMIT_PHRASES, "billing_error")):
        return Ending.USAGE_LIMIT
    return Ending.PROVIDER_REJECTED if any(code in said for code in _ACCOUNT_CODES) else None


def too_long(complaint: str) -> bool:
    """Whether an error says that the context window is full: the provider's words, or llama.cpp's."""
    return any(sign in complaint.lower() for sign in ("prompt is too long", "exceed_context_size_error"))


def error_body(kind: str, message: str, code: str | None = None) -> Json:
    details = {"details": {"error_code": code}} if code else {}
    return {"type": "error", "error": {"type": kind, "message": message, **details}}
