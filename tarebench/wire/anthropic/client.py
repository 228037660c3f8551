"""The requests that tarebench's own clients write in the Messages format."""

from tarebench.core.models import Json
from tarebench.wire.anthropic.messages import THINKING, is_blank, mark_newest


def headers(key: str) -> dict[str, str]:
    return {"x-api-key": key, "anthropic-version": "2023-06-01", "content-type": "application/json"}


def prompt(system: str, tools: list[Json], turns: list[Json], *, cache: bool = False) -> Json:
    if not cache:
        return {"system": system, "tools": tools, "messages": turns}
    return {
        "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
        "tools": tools,
        "messages": mark_newest(turns) if turns[-1]["role"] == "user" else turns,
    }


def with_model(request: Json, model: str, max_output: int, effort: str | None) -> Json:
    settings = {"output_config": {"effort": effort}} if effort else {}
    return {**request, "model": model, "max_tokens": max_output, **settings}


def user_turn(text: str, *, as_list: bool = False) -> Json:
    return {"role": "user", "content": [{"type": "text", "text": text}] if as_list else text}


def returnable(message: Json) -> list[Json]:
    """The provider refuses blank text, and thinking at the end of a turn."""
    kept = [block for block in message["content"] if not is_blank(block)]
    while kept and kept[-1].get("type") in THINKING:
        kept.pop()
    return [{"role": "assistant", "content": kept}] if kept else []
