"""The simulated provider's HTTP side: billing, faults and a ledger of its own."""

import asyncio
import random
import time
from datetime import UTC, datetime
from functools import partial
from typing import Literal

from aiohttp import web
from pydantic import Field

from tarebench.core.models import Frozen, Json
from tarebench.core.prices import Catalog
from tarebench.network.server import Server
from tarebench.providers.base import SIMULATED_HEADER
from tarebench.providers.simulator.cache import Invalid, TooLong
from tarebench.providers.simulator.formats import Failure, Format
from tarebench.providers.simulator.messages import Messages
from tarebench.providers.simulator.openai import ChatCompletions, Responses
from tarebench.providers.simulator.policy import Chance, Policy
from tarebench.wire import WIRES, Wire, encode

FaultName = Literal["rate_limit", "server_error", "overloaded", "cut_reply", "no_message_stop", "no_usage"]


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
        self._formats: dict[str, Format] = {
            "anthropic": Messages(),
            "openai_responses": Responses(),
            "openai_chat": ChatCompletions(),
        }
        self._rng = random.Random(0)
        for wire in WIRES:
            for path in (wire.path, *wire.free_paths):
                self.app.router.add_post(path, partial(self._handle, wire))
        self.app.router.add_get("/ledger", self._ledger)
        self.app.on_response_prepare.append(self._announce)

    async def _announce(self, _: web.Request, response: web.StreamResponse) -> None:
        response.headers[SIMULATED_HEADER] = "1"

    async def _ledger(self, _: web.Request) -> web.Response:
        return web.json_response({"calls": self.calls, "dollars": self.dollars})

    async def _handle(self, wire: Wire, http: web.Request) -> web.StreamResponse:
        speaker = self._formats[wire.name]
        try:
            request = wire.parse(await http.read())
            if not (name := self._catalog.find(request["model"])):
                return _error(speaker, "no_model", f"model: {request['model']}")
            if http.path in wire.free_paths:
                return web.json_response(speaker.count(request))
            speaker.check(request, self._catalog.models[name], http.headers)
            fault = next(
                (kind for kind, chance in self._trouble.faults.items() if self._rng.random() < chance), None
            )
            if (limit := self._trouble.spend_limit_usd) is not None and self.dollars >= limit:
                return _error(speaker, "quota", "The spend limit is reached.")
            if fault in ("rate_limit", "server_error", "overloaded"):
                return _error(speaker, fault, "An injected fault.", {"retry-after": "0"})
            message = await self._answer(wire, request, name)
        except (ValueError, LookupError, TypeError, AttributeError, Invalid) as error:
            return _error(speaker, "too_long" if isinstance(error, TooLong) else "invalid", str(error))
        if fault == "no_usage":
            del message["usage"]
        if request.get("stream"):
            kind, parts = "text/event-stream", list(speaker.events(request, message))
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

    async def _answer(self, wire: Wire, request: Json, name: str) -> Json:
        model, turn = self._catalog.models[name], self._policy.reply(request, name, wire)
        answer = self._formats[wire.name].answer(request, name, model, turn, time.monotonic())
        self.calls += 1
        self.dollars += answer.factor * sum(model.dollars(answer.usage, datetime.now(UTC).date()).values())
        await asyncio.sleep(self._trouble.latency_s)
        answer.write_cache()
        return answer.message


def _error(speaker: Format, failure: Failure, text: str, headers: Json | None = None) -> web.Response:
    status, body = speaker.error(failure, text)
    return web.json_response(body, status=status, headers=headers)
