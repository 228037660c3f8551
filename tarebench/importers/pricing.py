"""Dollars for trials that state tokens and no cost."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tarebench.core import text
from tarebench.core.errors import InputError
from tarebench.core.prices import TOKEN_CLASSES, Catalog, Price
from tarebench.core.text import count


class Used(NamedTuple):
    """What one trial used of one model."""

    model: str
    tokens: Mapping[str, float]
    """By class, as in `Usage`."""
    cost_usd: float | None = None


class Pricer:
    """A calculator of trial costs, which keeps count of what it had to assume."""

    def __init__(
        self, conf_dirs: Sequence[Path] = (), day: date | None = None, model: str = "", enabled: bool = True
    ) -> None:
        self.day, self.model, self.enabled = day, model, enabled
        self._conf_dirs = conf_dirs
        self._price = cache(self._look_up)
        self._priced = self._zeros = 0
        self._undated: set[str] = set()
        self._long = Counter[str]()
        self._surcharge = 0.0

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog.load(self._conf_dirs)

    def columns(
        self, used: Sequence[Used], day: date | None, graded: bool, one_request: bool = False
    ) -> dict[str, float]:
        """A trial's tokens and cost, and its dollars by token class if all of them were priced here.

        If the cost of some part is unknown, the others' is only `cost_low_usd`.
        """
        if not any(part.cost_usd or any(part.tokens.values()) for part in used):
            return {}
        row = {f"{kind}_tokens": sum(part.tokens.get(kind, 0.0) for part in used) for kind in TOKEN_CLASSES}
        stated = sum(part.cost_usd or 0.0 for part in used)
        unknown = row | {"cost_low_usd": stated} if stated else row
        if any(part.cost_usd == 0 and any(part.tokens.values()) for part in used):
            self._zeros += 1
            return unknown
        unpriced = [part for part in used if part.cost_usd is None]
        if unpriced and not (self.enabled and all(part.model or self.model for part in unpriced)):
            return unknown
        try:
            dollars = [self._dollars(part, self.day or day, one_request) for part in unpriced]
        except InputError:
            # A trial with no grade is in no estimate, so it can do without a price.
            if graded:
                raise
            return unknown
        self._priced += bool(unpriced)
        by_class = {f"{kind}_usd": sum(part[kind] for part in dollars) for kind in TOKEN_CLASSES}
        row["cost_usd"] = sum(by_class.values()) + stated
        return row | by_class if len(unpriced) == len(used) else row

    def _dollars(self, used: Used, day: date | None, one_request: bool) -> dict[str, float]:
        tokens = {kind: used.tokens.get(kind, 0.0) for kind in TOKEN_CLASSES}
        if not any(tokens.values()):
            return tokens
        name, price = self._price(used.model or self.model, day)
        dollars = {kind: number * getattr(price, kind) / 1e6 for kind, number in tokens.items()}
        long = price.long_prompt
        if long and sum(tokens.values()) - tokens["output"] > long.above:
            dearer = {kind: number * getattr(long, kind) / 1e6 for kind, number in tokens.items()}
            if one_request:
                return dearer
            self._long[name] += 1
            self._surcharge += math.fsum(dearer.values()) - math.fsum(dollars.values())
        return dollars

    def _look_up(self, name: str, day: date | None) -> tuple[str, Price]:
        try:
            name = self._catalog.resolve(name)
        except InputError as error:
            raise InputError(f"{error} To compare grades alone, give --no-pricing.") from None
        model = self._catalog.models[name]
        if day is None and len(model.prices) > 1:
            self._undated.add(name)
        return name, model.price(day or datetime.now(UTC).date())

    def notes(self, costed: int) -> Iterator[str]:
        """What a reader of the verdict should know, given how many trials have a cost in all."""
        if self._priced:
            rest = " The others state their own cost, perhaps on another basis." * (self._priced < costed)
            yield f"Tokens at list prices give the cost of {count(self._priced, 'trial')}.{rest}"
        if self._zeros:
            yield (
                f"A cost of 0 beside tokens was read as unknown, in {count(self._zeros, 'trial')}. "
                "To price every trial from its tokens, give --column cost_usd="
            )
        for name in sorted(self._undated):
            yield f"The price of {name} has changed, and rows with no date got today's. Give --date."
        if self._long:
            yield (
                f"The tokens of {count(self._long.total(), 'trial')} add up to more than the long-prompt "
                f"threshold of {', '.join(sorted(self._long))}. Totals do not show whether one request did, "
                f"so base rates were used. "
                f"The true cost may be up to {text.dollars(self._surcharge)} more in all."
            )
