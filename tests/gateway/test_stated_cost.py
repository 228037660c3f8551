from tarebench.core.endings import Ending
from tests.support.metered import ask, metered
from tests.support.upstream import message, usage


def test_the_budget_counts_a_stated_cost_that_is_higher_than_ours(upstream):
    upstream.answer = lambda request: message(usage=usage(output=1000) | {"cost": 0.03})
    with metered(upstream.url, budget=0.2) as m:
        for _ in range(20):
            ask(m)
    assert m.session.ending == Ending.BUDGET and 0.1 < 0.03 * len(upstream.seen) <= 0.2
