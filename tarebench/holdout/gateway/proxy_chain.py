"""A third-party proxy, between this gateway and its own meter, so that the proxy's hidden calls count."""

import aiohttp
from aiohttp import web

from tarebench.gateway import exchange
from tarebench.gateway.client import Client
from tarebench.gateway.replies import Reply
from tarebench.holdout.gateway import transport
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.gateway.treatment import Treatment
from tarebench.holdout.store import SessionAssignment
from tarebench.proxies.matching import PendingRequests, ProxiedRequest

_FOR = "x-tarebench-for"


def _proxied(ask: ClientRequest, session: SessionAssignment | None) -> ProxiedRequest:
    return ProxiedRequest(
        session.key if session else None, ask.request, ask.wire.turns(ask.request) if ask.request else []
    )


class ProxyChain:
    """The route of treated requests: into the proxy, and from there through the meter to the provider."""

    def __init__(
        self, http: aiohttp.ClientSession, url: str, treatment: Treatment, book: SessionRecorder
    ) -> None:
        self._http, self._url, self._treatment, self._book = http, url, treatment, book
        self._pending = PendingRequests()
        self._recent: dict[str, SessionAssignment] = {}
        """By key and by the client's id, latest last, for calls that the proxy makes after answering."""

    async def send(self, session: SessionAssignment, ask: ClientRequest, client: Client) -> Reply:
        for name in filter(None, (ask.session_id, session.key)):
            self._recent.pop(name, None)
            self._recent[name] = session
        while len(self._recent) > 4096:
            del self._recent[next(iter(self._recent))]
        request, reply, headers = _proxied(ask, session), exchange.unanswered(), transport.outgoing(ask.http)
        headers[_FOR] = session.key
        if thread := ask.http.headers.get("x-tarebench-thread"):
            headers["x-tarebench-thread"] = thread
        with self._pending.holding(request):
            url = transport.address(self._url, ask.http)
            await exchange.post(self._http, url, headers, ask.body, reply, client.relay, to_the_end=True)
        if reply.status == 200 and not request.followed:
            # Free if it came from a cache, and paid for if it came from elsewhere. Zero could fake a saving.
            await self._book.note(session, unbounded=True, actions=1)
            self._book.say_once(
                "The proxy answered without calling the meter, so that session counts as unpriced. "
                "Check where it forwards, and turn off any cache of replies."
            )
        if reply.error is None or client.stream is not None:
            return reply
        if (
            reply.status
            and reply.status == request.status != 200
            and not (reply.status == 400 and request.changed)
        ):
            return reply  # The provider's own error.
        self._book.say_once("The proxy failed on a request, which went without it.")
        return await self._treatment.send(session, ask, client, bypass=True)

    async def meter(self, ask: ClientRequest) -> web.StreamResponse:
        """Serve a call that the proxy makes."""
        named = self._recent.get(ask.http.headers.get(_FOR, "")) or self._recent.get(ask.session_id or "")
        same, causes, _ = self._pending.match(_proxied(ask, named), own_only=bool(named))
        # Only treated sessions come this way, so a wrong guess leaves the cost in the right arm.
        cause = self._recent.get(causes[0].owner or "") if causes else None
        latest = next(reversed(self._recent.values()), None)
        session = named or cause or latest or await self._book.unrandomised()
        client = Client(ask.http)
        if not same:
            await self._book.note(session, actions=1)
        reply = await self._treatment.send(session, ask, client)
        response = client.response(reply)
        for request in causes:
            request.status = response.status
        return response
