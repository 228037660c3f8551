"""Several streams as one, so that a re-query is hidden without the client waiting for whole replies."""

from collections.abc import Callable

from tarebench.core.models import Json
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.wire import DEFAULT_WIRE, Wire


class StreamMerger:
    """A relay that leaves out the calls that are `ours`, and sends only the last stream's ending."""

    def __init__(self, relay: Relay, ours: Callable[[Json], bool], wire: Wire = DEFAULT_WIRE) -> None:
        self._relay, self._merger = relay, wire.merger(ours)

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        if shown := self._merger.feed(chunk):
            await self._relay(reply, shown)

    async def finish(self, reply: Reply) -> None:
        if reply.relayed:
            await self._relay(reply, self._merger.ending())
        elif self._merger.started:
            # The status has gone to the client, so a re-query's failure can only be an event.
            await self._relay(reply, reply.wire.error_event(reply.error or {}))
