"""The merger of several streams into one, which hides a re-query without making the client wait."""

from collections.abc import Callable, Sequence

from tarebench.core.models import Json
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.wire import Wire
from tarebench.wire.sse import Splitter


def without_usage(relay: Relay, wire: Wire) -> Relay:
    """A relay for a client that did not ask for the usage, and may fail on an event with only that."""
    splitter = Splitter()

    async def filtered(reply: Reply, chunk: bytes) -> None:
        if shown := b"".join(event for event in splitter.feed(chunk) if not wire.is_usage_event(event)):
            await relay(reply, shown)

    return filtered


class StreamMerger:
    """A relay that leaves out the calls that are `ours`, and sends only the last stream's ending.

    It begins with the `earlier` messages, for a client that asks again after its stream broke off.
    """

    def __init__(
        self, relay: Relay, ours: Callable[[Json], bool], wire: Wire, earlier: Sequence[Json]
    ) -> None:
        self._relay, self._merger = relay, wire.merger(ours)
        self._earlier = b"".join(event for message in earlier for event in wire.events(message))

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        shown, self._earlier = self._merger.feed(self._earlier + chunk), b""
        if shown:
            await self._relay(reply, shown)

    async def finish(self, reply: Reply) -> None:
        if self._merger.started and not (reply.relayed and reply.message):
            # The status has gone to the client, so a re-query's failure can only be an event.
            error = reply.error or {"type": "api_error", "message": "The provider did not stream its reply."}
            await self._relay(reply, reply.wire.error_event(error))
        elif reply.relayed:
            await self._relay(reply, self._merger.ending())
