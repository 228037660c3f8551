"""The retry rules: how long to wait after a failed call, and when to give its request up."""

import random
from dataclasses import dataclass

from tarebench.gateway.replies import Reply
from tarebench.providers.base import Provider

_MOST_DOUBLINGS = 6
_MOST_REFUSALS = 20


@dataclass
class Failures:
    """The failures of one request. Each method counts one, and gives the wait in seconds, or None to stop."""

    cheap: int = 0
    costly: int = 0
    refusals: int = 0
    told_to_wait_s: float = 0.0

    def failed(self, reply: Reply, provider: Provider, *, cheap: bool) -> float | None:
        """A `cheap` failure is one that cannot have been billed."""
        self.cheap += cheap
        self.costly += not cheap
        if self.cheap + self.costly > provider.retries or self.costly > provider.costly_retries:
            return None
        if reply.headers.get("x-should-retry") == "false":
            return None
        # The few tries that costly failures get by default are spread further apart.
        spread = 0 if provider.retries_given else max(self.costly - 1, 0)
        return max(reply.retry_after, _backoff(provider, self.cheap + self.costly - 1 + spread))

    def limited(self, reply: Reply, provider: Provider) -> float | None:
        """A rate limit uses up no retries. Under a truthful one, a request is refused once or twice."""
        self.refusals += 1
        self.told_to_wait_s += max(reply.retry_after, 0)
        in_vain = self.refusals > 2 and self.told_to_wait_s > provider.max_wait_s
        if in_vain or self.refusals > _MOST_REFUSALS or reply.headers.get("x-should-retry") == "false":
            return None
        return max(reply.retry_after, _backoff(provider, self.refusals - 1))


def _backoff(provider: Provider, doublings: int) -> float:
    return provider.backoff_s * (1 << min(doublings, _MOST_DOUBLINGS)) * random.uniform(0.75, 1)
