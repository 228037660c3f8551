"""The simulated provider's HTTP side: billing, faults and a ledger of its own."""

import asyncio
import math
import random
import secrets
import time
from datetime import UTC, datetime
from typing import Literal

from aiohttp import web
from pydantic import Field

from tarebench.core.models import Frozen, Json
from tarebench.core.prices import Catalog, Model, Usage
from tarebench.network.server import Server
from tarebench.providers.base import SIMULATED_HEADER
from tarebench.providers.simulator import rules
from tarebench.providers.simulator.cache import Invalid, PromptCache, count_tokens, positions
from tarebench.providers.simulator.policy import Chance, Policy, Turn
from tarebench.wire import encode
from tarebench.wire.anthropic.errors import error_body
from tarebench.wire.anthropic.messages import parse_request
from tarebench.wire.anthropic.streams import events

FaultName = Literal["rate_limit", "server_error", "overloaded", "cut_reply", "no_message_stop", "no_usage"]
_ERRORS = {
    "rate_limit": (429, "rate_limit_error"),
    "server_error": (500, "api_error"),
    "overloaded": (529, "overloaded_error"),
}


class Trouble(Frozen):
    faults: dict[FaultName, Chance] = Field(default_factory=dict)
    """The chance of each fault, per request."""
    spend_limit_usd: float | None = None
    latency_s: float = Field(default=0, ge=0)


class Simulator(Server):
    """`GET /ledger` gives the calls that it has billed and their dollars."""

    def __init__(
        self, policy: Policy, catalog: Catalog, trouble: Trouble | None = None, port: int = 0
    ) -> None:
        super().__init__(port=port)
        self.calls = 0
        self.dollars = 0.0
        self._policy = policy
        self._catalog = catalog
        self._trouble = trouble or Trouble()
        self._cache = PromptCache()
        self._rng = random.Random(0)
        self.app.router.add_post("/v1/messages", self._handle)
        self.app.router.add_post("/v1/messages/count_tokens", self._handle)
        self.app.router.add_get("/ledger", self._ledger)
        self.app.on_response_prepare.append(self._announce)

    async def _announce(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers[SIMULATED_HEADER] = "1"

    async def _ledger(self, _: web.Request) -> web.Response:
        return web.json_response({"calls": self.calls, "dollars": self.dollars})

    async def _handle(self, http: web.Request) -> web.StreamResponse:
        try:
            request = parse_request(await http.read())
            if not (name := self._catalog.find(request["model"])):
                return web.json_response(
                    error_body("not_found_error", f"model: {request['model']}"), status=404
                )
            if http.path.endswith("count_tokens"):
                return web.json_response(
                    {"input_tokens": max((p.tokens for p in positions(request)), default=0)}
                )
            rules.check(request, self._catalog.models[name], http.headers.get("anthropic-version", ""))
            fault = next(
                (kind for kind, chance in self._trouble.faults.items() if self._rng.random() < chance), None
            )
            if (refusal := self._refuse(fault)) is not None:
                return refusal
            message = await self._answer(request, name)
        except (ValueError, LookupError, TypeError, AttributeError, Invalid) as error:
            return web.json_response(error_body("invalid_request_error", str(error)), status=400)
        if fault == "no_usage":
            del message["usage"]
        if request.get("stream"):
            kind, parts = "text/event-stream", list(events(message))
        else:
            kind, parts = "application/json", [encode(message)]
        if fault not in ("cut_reply", "no_message_stop"):
            return web.Response(body=b"".join(parts), content_type=kind)
        response = web.StreamResponse(headers={"content-type": kind})
        await response.prepare(http)
        sent = parts[:-1] if fault == "no_message_stop" else parts[:-1][:2]
        await response.write(b"".join(sent) or parts[0][:40])
        if fault == "cut_reply" and http.transport:
            http.transport.close()
        return response

    def _refuse(self, fault: str | None) -> web.Response | None:
        limit = self._trouble.spend_limit_usd
        if limit is not None and self.dollars >= limit:
            body = error_body(
                "rate_limit_error", "The spend limit is reached.", "enforced_spend_limit_reached"
            )
            return web.json_response(body, status=429)
        if fault not in _ERRORS:
            return None
        status, kind = _ERRORS[fault]
        return web.json_response(
            error_body(kind, "An injected fault."), status=status, headers={"retry-after": "0"}
        )

    async def _answer(self, request: Json, name: str) -> Json:
        started, model = time.monotonic(), self._catalog.models[name]
        turn = self._policy.reply(request, name)
        prompt = positions(request, turn.scale)
        if prompt[-1].tokens > model.context:
            raise Invalid(f"prompt is too long: {prompt[-1].tokens} tokens > {model.context} maximum")
        # The minimum is scaled too, so that a planted factor is the whole effect.
        minimum = round(model.min_cacheable * turn.scale)
        usage = self._cache.read(prompt, minimum, started)
        content = _content(request, model, turn)
        output = math.ceil(sum(map(count_tokens, content)) * turn.scale)
        stop = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
        if output > request["max_tokens"]:
            content, output, stop = (
                content[:-1] if request["max_tokens"] else [],
                request["max_tokens"],
                "max_tokens",
            )
        usage += Usage(output=output)
        self.calls += 1
        self.dollars += sum(model.dollars(usage, datetime.now(UTC).date()).values())
        await asyncio.sleep(self._trouble.latency_s)
        self._cache.write(prompt, minimum, started)
        return {
            "id": f"msg_{secrets.token_hex(12)}",
            "type": "message",
            "role": "assistant",
            "model": name,
            "content": content,
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage.input,
                "output_tokens": usage.output,
                "cache_read_input_tokens": usage.cache_read,
                "cache_creation_input_tokens": usage.cache_write_5m + usage.cache_write_1h,
                "cache_creation": {
                    "ephemeral_5m_input_tokens": usage.cache_write_5m,
                    "ephemeral_1h_input_tokens": usage.cache_write_1h,
                },
            },
        }


def _content(request: Json, model: Model, turn: Turn) -> list[Json]:
    asked = (request.get("thinking") or {}).get("type")
    if asked == "disabled" or not (asked or model.binds_thinking):
        return turn.content
    return [{"type": "thinking", "thinking": turn.thinking, "signature": rules.sign(request)}, *turn.content]
