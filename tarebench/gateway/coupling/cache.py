"""The prompt cache that a coupled arm would have had alone.

The arm never sent its shared requests, and the control's entries may have expired since. So before a live
request, the few earlier ones whose entries it would have read are sent again.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Usage
from tarebench.core.records import Call
from tarebench.wire import Wire
from tarebench.wire.base import Piece


@dataclass(eq=False)
class Prompt:
    """A request of the arm's, without a tag."""

    request: Json
    wire: Wire
    at: float = 0.0
    """When it was sent, on the trial's clock."""
    usage: Usage | None = None
    tags: set[str] = field(default_factory=set)
    """Those with which this trial has really sent it."""

    def pieces(self) -> list[Piece]:
        values = ((name, self.request.get(name) or []) for name in self.wire.list_fields)
        return [
            piece
            for name, value in values
            for item in (value if isinstance(value, list) else [value])
            for piece in self.wire.pieces(name, item)
        ]

    @cached_property
    def prefixes(self) -> frozenset[int]:
        """A hash for each piece, of the model and all the pieces up to that one."""
        start = hash((self.wire.name, self.request["model"]))
        return frozenset(accumulate(map(hash, self.pieces()), lambda *two: hash(two), initial=start)) - {
            start
        }

    @property
    def cached(self) -> int | None:
        """The tokens that it left in the cache, where the provider bills for writing them."""
        return self.usage.prompt - self.usage.input if self.usage else None

    def begins(self, other: "Prompt") -> bool:
        return self.prefixes <= other.prefixes


@dataclass
class Reads:
    """What a live request would have read alone."""

    to_warm: list[Prompt]
    tokens: int = 0
    most_tokens: int | None = None
    """Any more than this were written by another arm. None if that cannot be told."""
    long_lived: bool = False


def reads(prompt: Prompt, tag: str, earlier: list[Prompt], control: Prompt | None) -> Reads:
    """`control` is the request that the control made in its place, which shows what was still cached."""
    if not (lifetime := prompt.wire.cache_seconds(prompt.request)):
        return Reads([])
    common = {each: len(each.prefixes & prompt.prefixes) for each in earlier}
    whole = max(
        (each for each in reversed(earlier) if each.begins(prompt)), key=common.__getitem__, default=None
    )
    found, covered = Reads([]), 0
    if whole:
        # The next request of its conversation read the entry, and so renewed it.
        renewed = next((each for each in earlier[earlier.index(whole) + 1 :] if whole.begins(each)), whole)
        alive = tag in whole.tags or prompt.at - renewed.at < lifetime
        if control and control.usage and whole.cached and whole.begins(control) and renewed is whole:
            if control.usage.cache_read < whole.cached:
                found.tokens = found.most_tokens = control.usage.cache_read
                found.long_lived = _long_lived(whole)
                return found
            alive = True
        found.long_lived = _long_lived(whole)
        found.most_tokens = whole.cached if alive else 0
        if alive:
            found.tokens, covered = whole.cached or 0, common[whole]
            found.to_warm += [] if tag in whole.tags else [whole]
    # Other requests may have more in common with it, as another subagent has its tools and system prompt.
    others = [each for each in earlier if common[each] > covered and not each.begins(prompt)]
    if most := max((common[each] for each in others if prompt.at - each.at < lifetime), default=0):
        alike = [each for each in others if common[each] == most]
        found.to_warm += [] if any(tag in each.tags for each in alike) else alike[:1]
        if found.most_tokens is not None:
            found.most_tokens = max(found.most_tokens, alike[0].cached or 0)
    return found


def _long_lived(prompt: Prompt) -> bool:
    return bool(prompt.usage and prompt.usage.cache_write_1h and not prompt.usage.cache_write_5m)


def as_alone(call: Call, alone: Reads, catalog: Catalog) -> Call:
    """`call`, charged for writing what it read only because another arm with its tag had written it."""
    if call.cost_usd is None or not call.charges or alone.most_tokens is None:
        return call
    billed, *rest = call.charges
    if billed.usage.cache_read <= alone.most_tokens:
        return call
    kind = "cache_write_1h" if alone.long_lived else "cache_write_5m"
    written = getattr(billed.usage, kind) + billed.usage.cache_read - alone.tokens
    usage = billed.usage.model_copy(update={"cache_read": alone.tokens, kind: written})
    charged, day = billed.model_copy(update={"usage": usage}), call.started_at.date()
    discount = charged.dollars(catalog, day) - billed.dollars(catalog, day)
    costs = dict.fromkeys(("cost_usd", "known_usd", "upper_usd"), call.cost_usd + discount)
    return call.model_copy(update={"charges": (charged, *rest), "discount_usd": discount, **costs})
