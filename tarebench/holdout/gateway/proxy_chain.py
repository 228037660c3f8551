"""A third-party proxy, between this gateway and its own meter, so that the proxy's hidden calls count."""

from dataclasses import dataclass

import aiohttp
from aiohttp import web

from tarebench.gateway import exchange
from tarebench.gateway.replies import Reply
from tarebench.holdout.gateway import transport
from tarebench.holdout.gateway.client_request import ClientRequest
from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.gateway.treatment import Treatment
from tarebench.holdout.store import SessionAssignment

_FOR = "x-tarebench-for"


@dataclass(eq=False)
class _Flight:
    """A request that has gone into the proxy, and is not answered yet."""

    session: SessionAssignment
    ask: ClientRequest
    followed: bool = False
    """The meter has seen a call that may be on its behalf."""
    changed: bool = False
    status: int | None = None
    """The provider's, for the last such call."""


class ProxyChain:
    def __init__(
        self, http: aiohttp.ClientSession, url: str, treatment: Treatment, book: SessionRecorder
    ) -> None:
        self._http, self._url, self._treatment, self._book = http, url, treatment, book
        self._flights: list[_Flight] = []
        self._recent: dict[str, SessionAssignment] = {}
        """By key and by the client's id, latest last, for calls that the proxy makes after answering."""

    async def send(self, session: SessionAssignment, ask: ClientRequest, client: transport.Client) -> Reply:
        for name in filter(None, (ask.session_id, session.key)):
            self._recent.pop(name, None)
            self._recent[name] = session
        while len(self._recent) > 4096:
            del self._recent[next(iter(self._recent))]
        flight, reply, headers = _Flight(session, ask), exchange.unanswered(), transport.outgoing(ask.http)
        headers[_FOR] = session.key
        if thread := ask.http.headers.get("x-tarebench-thread"):
            headers["x-tarebench-thread"] = thread
        self._flights.append(flight)
        try:
            url = transport.address(self._url, ask.http)
            await exchange.post(self._http, url, headers, ask.body, reply, client.relay, to_the_end=True)
        finally:
            self._flights.remove(flight)
        if reply.status == 200 and not flight.followed:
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
            and reply.status == flight.status != 200
            and not (reply.status == 400 and flight.changed)
        ):
            return reply  # The provider's own error.
        self._book.say_once("The proxy failed on a request, which went without it.")
        return await self._treatment.send(session, ask, client, bypass=True)

    async def meter(self, ask: ClientRequest) -> web.StreamResponse:
        """Serve a call that the proxy makes."""
        named = self._recent.get(ask.http.headers.get(_FOR, "")) or self._recent.get(ask.session_id or "")
        flights = [flight for flight in self._flights if not named or flight.session.key == named.key]
        opening = ask.request.get("messages", [])[:1]
        same = [flight for flight in flights if flight.ask.request == ask.request]
        causes = same or [f for f in flights if f.ask.request.get("messages", [])[:1] == opening] or flights
        # Only treated sessions come this way, so a wrong guess leaves the cost in the right arm.
        latest = next(reversed(self._recent.values()), None)
        session = named or (causes[0].session if causes else latest) or await self._book.unrandomised()
        for flight in causes:
            flight.followed, flight.changed = True, flight.changed or not same
        client = transport.Client(ask.http)
        if not same:
            await self._book.note(session, actions=1)
        reply = await self._treatment.send(session, ask, client)
        response = client.response(reply)
        for flight in causes:
            flight.status = response.status
        return response
