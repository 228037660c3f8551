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
from tarebench.network.forwarding import address
from tarebench.network.headers import THREAD_HEADER
from tarebench.proxies.matching import PendingRequests, ProxiedRequest

_FOR = "x-tarebench-for"


def _proxied(incoming: ClientRequest, session: SessionAssignment | None) -> ProxiedRequest:
    turns = incoming.wire.turns(incoming.request) if incoming.request else []
    return ProxiedRequest(session.key if session else None, incoming.request, turns)


class ProxyChain:
    """The route of treated requests: into the proxy, and from there through the meter to the provider."""

    def __init__(
        self, http: aiohttp.ClientSession, url: str, treatment: Treatment, recorder: SessionRecorder
    ) -> None:
        self._http, self._url, self._treatment, self._recorder = http, url, treatment, recorder
        self._pending = PendingRequests()
        self._recent: dict[str, SessionAssignment] = {}
        """By key and by the client's id, latest last, for calls that the proxy makes after answering."""

    async def send(self, session: SessionAssignment, incoming: ClientRequest, client: Client) -> Reply:
        for name in filter(None, (incoming.session_id, session.key)):
            self._recent.pop(name, None)
            self._recent[name] = session
        while len(self._recent) > 4096:
            del self._recent[next(iter(self._recent))]
        request, reply = _proxied(incoming, session), exchange.unanswered(incoming.wire)
        headers = transport.outgoing(incoming.http)
        headers[_FOR] = session.key
        if thread := incoming.http.headers.get(THREAD_HEADER):
            headers[THREAD_HEADER] = thread
        with self._pending.holding(request):
            url = address(self._url, incoming.http)
            await exchange.post(self._http, url, headers, incoming.body, reply, client.relay, to_the_end=True)
        if reply.status == 200 and not request.followed:
            # Free if it came from a cache, and paid for if it came from elsewhere. Zero could fake a saving.
            await self._recorder.note(session, unbounded=True, actions=1)
            self._recorder.say_once(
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
        self._recorder.say_once("The proxy failed on a request, which went without it.")
        return await self._treatment.send(session, incoming, client, bypass=True)

    async def meter(self, incoming: ClientRequest) -> web.StreamResponse:
        """Serve a call that the proxy makes."""
        named = self._recent.get(incoming.http.headers.get(_FOR, "")) or self._recent.get(
            incoming.session_id or ""
        )
        same, causes, _ = self._pending.match(_proxied(incoming, named), own_only=bool(named))
        # Only treated sessions come this way, so a wrong guess leaves the cost in the right arm.
        cause = self._recent.get(causes[0].owner or "") if causes else None
        latest = next(reversed(self._recent.values()), None)
        session = named or cause or latest or await self._recorder.unrandomised()
        client = Client(incoming.http)
        if not same:
            await self._recorder.note(session, actions=1)
        reply = await self._treatment.send(session, incoming, client)
        response = client.response(reply)
        for request in causes:
            request.status = response.status
        return response
