"""How long a prompt cache lasts, and what losing it costs."""

from collections.abc import Callable

from tarebench.core.prices import Model
from tarebench.core.records import Call, Charge

SHORT_CACHE_S, LONG_CACHE_S = 300, 3600


def beyond_a_read(charge: Charge, cached: int, call: Call, priced: Callable[[str], Model | None]) -> float:
    """What the first `cached` tokens of a prompt cost, beyond the price of reading them from the cache."""
    if (model := priced(charge.model)) is None:
        return 0.0
    tokens = dict(charge.usage)
    for kind in ("cache_write_1h", "cache_write_5m", "input"):
        moved = max(0, min(tokens[kind], cached - tokens["cache_read"]))
        tokens[kind] -= moved
        tokens["cache_read"] += moved
    paid, as_read = (
        sum(model.dollars(usage, call.price_day).values())
        for usage in (charge.usage, charge.usage.model_copy(update=tokens))
    )
    return min(call.known_usd, max(0.0, charge.factor * (paid - as_read)))
