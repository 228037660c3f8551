"""Made-up Claude Code transcripts and meter rows."""

import json
from datetime import UTC, datetime, timedelta

from tarebench.core.records import Call


def reply(id, *content, model="claude-sonnet-5-5", second=0, line=None, **usage):
    at = datetime(2026, 12, 1, tzinfo=UTC) + timedelta(seconds=second)
    usage = {"input_tokens": 1000, "output_tokens": 100, **usage}
    message = {
        "id": id,
        "model": model,
        "usage": usage,
        "content": content or [{"type": "text", "text": "ok"}],
    }
    return {
        "type": "assistant",
        "sessionId": "s",
        "timestamp": at.isoformat(),
        "message": message,
        **(line or {}),
    }


def user(content):
    return {"type": "user", "sessionId": "s", "message": {"role": "user", "content": content}}


def use(id, name="Read", **arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def result(id, text):
    return user([{"type": "tool_result", "tool_use_id": id, "content": text}])


def metered(id, usd, day="2026-12-01", model="claude-sonnet-5-5", usage=None, **fields):
    call = {"id": id, "state": "ended", "trial": {"task": "t", "arm": "a", "repeat": 0}, "attempt": 1}
    call |= {"started_at": f"{day}T12:00:00Z", "requested_model": model, "sent_model": model}
    call |= {"charges": [{"model": model, "usage": usage or {}}]}
    call |= {"cost_usd": usd, "known_usd": usd or 0, "upper_usd": usd or 0}
    return Call.model_validate(call | fields).model_dump(mode="json")


def write(file, *lines):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines))
    return file
