"""Hiding old observations."""

from itertools import count

from pydantic import PositiveInt

from tarebench.core.models import Json
from tarebench.interventions.base import WIRE, RequestIntervention
from tarebench.wire import ToolResult

_NOTICE = "[Old output, hidden. Run the command again to see it.]"


class Mask(RequestIntervention):
    """Each edit of the history costs the cache from that point on, so results are hidden in batches."""

    keep: PositiveInt = 5
    """The newest results, which are always shown."""
    batch: PositiveInt = 5

    def rewrite(self, request: Json) -> Json:
        wire = WIRE.get()
        # Results that the model has not seen yet are never hidden, however many came at once.
        seen = [result.seen for result in wire.results(request)]
        hidden, numbers = min(len(seen) - self.keep, sum(seen)) // self.batch * self.batch, count()

        def mask(result: ToolResult) -> Json:
            if next(numbers) >= hidden or len(wire.result_text(result.native)) <= len(_NOTICE):
                return result.native
            self.acted(result.id)
            return wire.replace_result(result.native, _NOTICE)

        return wire.map_results(request, mask)
