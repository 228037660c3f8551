"""Several streams as one, so that a re-query is hidden without the client waiting for whole replies."""

import json
import re
from collections.abc import Callable

from tarebench.core.models import Json
from tarebench.gateway.exchange import Relay
from tarebench.gateway.replies import Reply
from tarebench.wire.anthropic.streams import event

_EVENT_END = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")


class StreamMerger:
    """Leaves out the blocks that are `ours`, and holds back each stream's ending until it proves the last."""

    def __init__(self, relay: Relay, ours: Callable[[Json], bool]) -> None:
        self._relay, self._ours = relay, ours
        self._rest, self._ending = b"", b""
        self._started, self._shown = False, 0
        self._places: dict[int, int] = {}

    async def relay(self, reply: Reply, chunk: bytes) -> None:
        *events, self._rest = _EVENT_END.split(self._rest + chunk)
        if shown := b"".join(map(self._filter, events)):
            await self._relay(reply, shown)

    async def finish(self, reply: Reply) -> None:
        if not self._started and not reply.relayed:
            return
        # The status has gone to the client, so a re-query's failure can only be an event.
        failure = b"" if reply.relayed else event({"type": "error", "error": reply.error})
        await self._relay(reply, failure or self._ending + self._rest)

    def _filter(self, raw: bytes) -> bytes:
        try:
            data = json.loads(raw.partition(b"data:")[2])
            if data["type"] == "message_start":
                first, self._started, self._places, self._ending = not self._started, True, {}, b""
                return raw if first else b""
            if data["type"] in ("message_delta", "message_stop"):
                self._ending += raw
                return b""
            index = data["index"]
            if data["type"] == "content_block_start" and not self._ours(data["content_block"]):
                self._places[index] = self._shown
                self._shown += 1
            if index not in self._places:
                return b""
            return raw if self._places[index] == index else event({**data, "index": self._places[index]})
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return raw
