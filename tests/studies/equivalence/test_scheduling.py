"""What the scheduler does with views that fail."""

import pytest

from tests.support.upstream import call, error, message

DECIDED = message(call("decide", action="respond", target=""))


@pytest.fixture
def paid(study, upstream):
    settings = ["budget_usd=50", "exploratory=true", "provider.retries=0", "retries=0", "workers=1"]
    upstream.answer = lambda request: DECIDED
    return lambda limit: study(*upstream.paid, *settings, limit=limit)


def test_a_view_lost_to_an_outage_is_not_dropped_and_a_resume_asks_it_alone(paid, upstream):
    upstream.script = [error(500)]
    first = paid(2)
    assert first.code == 1 and "13/14 views" in first.err and "dropped" not in first.err
    again = paid(2)
    assert again.code == 0 and again.summary["dropped"] == [] and len(upstream.seen) == 15
    assert again.calls[-1].attempt == 1


def test_three_views_lost_in_a_row_stop_the_run(paid, upstream):
    upstream.answer = lambda request: error(500)
    result = paid(7)
    assert result.code == 1 and "view after view failed" in result.err and len(upstream.seen) == 3


def test_a_refused_case_is_dropped_even_if_it_comes_last(paid, upstream):
    upstream.script = [DECIDED] * 14 + [error(400, "invalid_request_error")] * 7
    for _ in range(2):
        result = paid(3)
        assert result.code == 0 and len(result.summary["dropped"]) == 1 and len(upstream.seen) == 21
