"""Hiding old observations."""

from itertools import count

from pydantic import PositiveInt

from tarebench.core.models import Json
from tarebench.interventions.base import RequestIntervention, map_results
from tarebench.wire.anthropic.messages import of_type, text_of

_NOTICE = "[Old output, hidden. Run the command again to see it.]"


class Mask(RequestIntervention):
    """Each edit of the history costs the cache from that point on, so results are hidden in batches."""

    keep: PositiveInt = 5
    """The newest results, which are always shown."""
    batch: PositiveInt = 5

    def rewrite(self, request: Json) -> Json:
        messages = request["messages"]
        # Results that the model has not seen yet are never hidden, however many came at once.
        turns = [index for index, message in enumerate(messages) if message.get("role") == "assistant"]
        results, seen = (
            sum(1 for _ in of_type(part, "tool_result"))
            for part in (messages, messages[: max(turns, default=0)])
        )
        hidden, numbers = min(results - self.keep, seen) // self.batch * self.batch, count()

        def mask(result: Json) -> Json:
            if next(numbers) >= hidden or len(text_of(result.get("content"))) <= len(_NOTICE):
                return result
            self.acted(str(result.get("tool_use_id")))
            return {**result, "content": _NOTICE}

        return {**request, "messages": map_results(messages, mask)}
